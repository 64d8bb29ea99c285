"""The N1PAS paper's study of power and false calls, on real patients' shuffled distances."""

from itertools import product

import numpy as np
import pandas as pd

from isoprism.compiled import kernel, spread
from isoprism.methods.n1pas.analysis import score_cohort, select_pairs
from isoprism.methods.n1pas.distances import PairedCohort, paired_cohort
from isoprism.methods.n1pas.like_genes import gene_scores
from isoprism.methods.n1pas.odds import fit_ratios, odds_ratios, published_calls
from isoprism.methods.n1pas.patient import Patient, is_large, like_gene_sets
from isoprism.model.abundances import Abundances
from isoprism.model.arrays import Floats, Integers
from isoprism.model.errors import InputError
from isoprism.model.gene_sets import GeneSets
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.stats.multiple_testing import benjamini_hochberg
from isoprism.stats.sampling import shuffle
from isoprism.stats.set_tests import StratifiedSets, set_sums, upper_tail_of_sums

SIZE_MARGIN = 5
RATES = ["power", "false_positive_rate", "any_false_call"]


def run_study(
    isoforms: Abundances,
    samples: Samples,
    gene_sets: GeneSets,
    settings: Settings,
    threads: int,
) -> Result:
    """Tables simulation_patients (means over a patient's runs) and simulation (over patients)."""
    result = Result()
    pairs = select_pairs(samples, settings)
    cohort = paired_cohort(isoforms, pairs, gene_sets, settings, result)
    # A patient whose own mixture fails can still lend distances, so score them without it.
    patients = score_cohort(cohort, {**settings, "inference": "calibrated"}, threads, result)
    usable = [number for number, patient in enumerate(patients) if patient.status == "tested"]
    # The paper counts false calls among all sets of an allowed size, scored in a patient or not.
    listed = cohort.gene_sets.members.drop_duplicates()["set"].value_counts()
    n_listed = listed.between(settings["min_genes"], settings["max_genes"]).sum()
    tables = spread(
        lambda at: _of_patient(cohort, at, patients[at], n_listed, settings),
        usable,
        threads,
        "patients",
    )
    runs = pd.concat(tables, ignore_index=True)
    sizes = pd.Index(settings["pathway_sizes"])
    result.tally(
        f"sizes that some pathway has, or exceeds by at most {SIZE_MARGIN} genes",
        sizes,
        sizes.isin(runs["pathway_size"][runs["runs"] > 0]),
        if_none="Set `pathway_sizes` to sizes of these gene sets.",
    )
    if runs["failed"].sum() == runs["runs"].sum():
        raise InputError(
            "the mixture could not be fitted in any run. That takes about 100 scored gene sets."
        )
    groups = (
        samples.text(settings["group_by"])[pairs["case"][runs["patient"]]].array
        if "group_by" in settings
        else "all"
    )
    runs.insert(0, "group", groups)
    result.tables = {"simulation": _over_patients(runs), "simulation_patients": runs}
    return result


def _of_patient(
    cohort: PairedCohort, number: int, patient: Patient, n_listed: int, settings: Settings
) -> pd.DataFrame:
    distances = patient.distances
    membership = cohort.membership.among(distances.measured).of_sets(patient.scored)
    sets, ordered = like_gene_sets(cohort, distances, membership), np.sort(distances.hellinger)
    published = settings["inference"] == "published"
    test = (
        published,
        is_large(len(membership.sizes), settings),
        float(settings["locfdr" if published else "fdr"]),
    )
    rows = []
    for at, (size, effect) in enumerate(product(settings["pathway_sizes"], settings["effects"])):
        candidates = np.flatnonzero(
            (membership.sizes >= size) & (membership.sizes <= size + SIZE_MARGIN)
        )
        rng = np.random.default_rng([settings["seed"], number, at])
        targets = rng.choice(candidates, settings["replicates"]) if len(candidates) else candidates
        outcomes = simulate_runs(sets, ordered, distances.cut, targets, float(effect), test, rng)
        outcomes[:, 1] /= max(n_listed, len(membership.sizes))
        done = outcomes[~np.isnan(outcomes[:, 0])]
        means = done.mean(axis=0) if len(done) else np.full(len(RATES), np.nan)
        rows.append((size, float(effect), len(outcomes), len(outcomes) - len(done), *means))
    table = pd.DataFrame(rows, columns=["pathway_size", "effect", "runs", "failed", *RATES])
    table.insert(0, "patient", cohort.patients[number])
    return table


def _over_patients(runs: pd.DataFrame) -> pd.DataFrame:
    """Means with 95% intervals from the spread between patients, as in Figures 6 and 7."""
    by_setting = runs.groupby(["group", "pathway_size", "effect"])
    table = by_setting[["runs", "failed"]].sum().assign(n_patients=by_setting["power"].count())
    statuses = np.select(
        [table["runs"] == 0, table["n_patients"] == 0],
        ["no_pathway_of_size", "fit_failed"],
        "tested",
    )
    table.insert(0, "status", statuses)
    for rate in RATES:
        mean, reach = by_setting[rate].mean(), 1.96 * by_setting[rate].sem()
        table[[rate, f"{rate}_low", f"{rate}_high"]] = np.clip(
            np.transpose([mean, mean - reach, mean + reach]), 0, 1
        )
    return table.reset_index()


@kernel
def simulate_runs(
    sets: StratifiedSets,
    ordered: Floats,
    cut: float,
    targets: Integers,
    effect: float,
    test: tuple[bool, bool, float],
    rng: np.random.Generator,
) -> Floats:
    """Per run: whether the target was called, how many others, and whether any; NaN if no fit.

    `test` says whether it is the published one, whether the collection is large, and the level.
    """
    published, large, level = test
    sizes, order = sets.starts[1:] - sets.starts[:-1], np.arange(len(ordered))
    n_plain, spliced = int(np.searchsorted(ordered, cut)), np.empty(len(ordered))
    outcomes = np.full((len(targets), 3), np.nan)
    for run, target in enumerate(targets):
        shuffle(order, rng)
        members = sets.members[sets.starts[target] : sets.starts[target + 1]]
        plant(
            order, members, n_plain, round(len(members) * (effect + 1 - n_plain / len(order))), rng
        )
        if published:
            for at in range(len(order)):
                spliced[order[at]] = at >= n_plain
            in_set = set_sums(sets.starts, sets.members, spliced)
            ratios = odds_ratios(in_set, sizes, float(len(order) - n_plain), len(order))
            fit, _, high = fit_ratios(ratios, large)
            if not fit.fitted_ok:
                continue
            calls = published_calls(ratios, fit, high, level)
        else:
            calls = (
                benjamini_hochberg(upper_tail_of_sums(sets, gene_scores(sets, order, ordered, cut)))
                <= level
            )
        others = calls.sum() - calls[target]
        outcomes[run, 0] = calls[target]
        outcomes[run, 1] = others
        outcomes[run, 2] = others > 0
    return outcomes


@kernel
def plant(
    order: Integers, members: Integers, n_plain: int, wanted: int, rng: np.random.Generator
) -> None:
    """Swap genes of a random order until `wanted` members stand after its first `n_plain`."""
    inside = np.zeros(len(order), np.bool_)
    for gene in members:
        inside[gene] = True
    places = np.array([at for at in range(len(order)) if inside[order[at]]])
    shuffle(places, rng)
    wanted = max(min(wanted, len(members), len(order) - n_plain), len(members) - n_plain)
    have = int(np.sum(places >= n_plain))
    for at in places:
        upward = have < wanted
        if have == wanted or (at < n_plain) != upward:
            continue
        first, count = (n_plain, len(order) - n_plain) if upward else (0, n_plain)
        other = at
        while inside[order[other]]:
            other = first + int(rng.random() * count)
        order[at], order[other] = order[other], order[at]
        have += 1 if upward else -1
