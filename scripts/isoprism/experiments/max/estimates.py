"""Every method's estimates of the study's samples, in one form."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from isoprism.experiments.max.accuracy import accuracy_tables
from isoprism.experiments.max.samples import StudySample
from isoprism.formats.mapping_files import read_classes, write_reads, write_versions
from isoprism.formats.results import read_result
from isoprism.methods.max.likelihood import quantify
from isoprism.methods.max.published import quantify_cohort
from isoprism.model.errors import InputError
from isoprism.model.mutations import MutantReference
from isoprism.model.results import Result
from isoprism.model.settings import Settings

COLUMNS = ["sample", "method", "gene", "isoform", "wild_type", "mutant", "ci_low", "ci_high"]
QUANT_FILES = {
    "salmon": ("quant.sf", "Name", "NumReads"),
    "rsem": ("out.isoforms.results", "transcript_id", "expected_count"),
}
LACKING = "the `focus_gene` has no fitting substitution that several of its isoforms hold."


def run_block(
    reference: MutantReference,
    samples: Iterable[StudySample],
    folder: Path | None,
    settings: Settings,
) -> Result:
    """Tables truth, carriers and estimates. The outside programs' inputs go into `folder`."""
    blind = replace(reference, genotyped=reference.genotyped[:0])
    truths = []
    carriers = []
    estimates = []
    for sample in samples:
        truths.append(sample.truth.assign(sample=sample.name))
        carriers += [(sample.name, name) for name in sorted(sample.mutations)]
        result = quantify(blind, sample.name, sample.batches, 1, settings)
        estimates += [result["isoforms"].assign(method="likelihood"), _allelic_ratio(result)]
        if folder is not None:
            (own := folder / sample.name).mkdir(parents=True)
            write_reads(sample.batches, [own / "1.fa", own / "2.fa"], settings["paired"])
            write_versions(reference, own / "personal.fa", sample.mutations)
    if not truths:
        return Result()
    own_mutations = pd.DataFrame(carriers, columns=["sample", "mutation"], dtype="str")
    return Result(
        {
            "truth": pd.concat(truths),
            "carriers": own_mutations,
            "estimates": pd.concat(estimates)[COLUMNS],
        }
    )


def _allelic_ratio(result: Result) -> pd.DataFrame:
    """The gene-level baseline: one ratio of mutant to wild-type reads, applied to all isoforms."""
    reads = result["mutations"].query("detected").groupby("gene")[["n_mutant", "n_wild_type"]].sum()
    isoforms = result["isoforms"]
    share = isoforms["gene"].map(reads["n_mutant"] / reads.sum(axis=1)).astype(float).fillna(0)
    total = isoforms["wild_type_reference"]
    return isoforms.assign(
        method="allelic_ratio",
        wild_type=total * (1 - share),
        mutant=total * share,
        ci_low=np.nan,
        ci_high=np.nan,
    )


def score_study(
    reference: MutantReference, blocks: Mapping[str, list[str]], settings: Settings
) -> Result:
    """`blocks` has the folders of each run, with one for each sample in them."""
    fits = [
        fit
        for folder in blocks["likelihood"]
        if (fit := read_result(Path(folder, "block.json"))).tables
    ]
    if not fits:
        raise InputError(f"no scenario could be simulated: {LACKING}")
    truth, carriers, own = (
        pd.concat([fit[name] for fit in fits]) for name in ("truth", "carriers", "estimates")
    )
    estimates = [own]
    for method in settings["compare"]:
        published = method in ("max", "max2")
        folders = [
            sample
            for folder in blocks["salmon" if published else method]
            for sample in sorted(Path(folder).glob("*_*[0-9]"))
        ]
        estimates.append(
            _published(reference, method, folders, carriers, settings)
            if published
            else _outside(reference, method, folders)
        )
    result = Result(accuracy_tables(reference, truth, pd.concat(estimates)))
    for scenario in sorted(set(settings["scenarios"]) - set(result["accuracy"]["scenario"])):
        result.note(f"`{scenario}` was not simulated: {LACKING}")
    return result


def _outside(reference: MutantReference, method: str, folders: Iterable[Path]) -> pd.DataFrame:
    """From each sample's folder of salmon or RSEM, with an isoform's mutants summed."""
    file, names, counts = QUANT_FILES[method.removesuffix("_personal")]
    size, parts = len(reference.sequences), []
    cells = np.append(np.arange(size), size + reference.edits["row"])
    for folder in folders:
        table = pd.read_csv(folder / file, sep="\t", usecols=[names, counts])
        sums = np.bincount(
            cells[table[names].str[1:].astype(int)], table[counts], 2 * size
        ).reshape(2, size)
        wild, mutant = sums[:, : len(reference.targets)]
        parts.append(
            reference.targets.assign(
                sample=folder.name, method=method, wild_type=wild, mutant=mutant
            )
        )
    return pd.concat(parts).reindex(columns=COLUMNS)


def _published(
    reference: MutantReference,
    model: str,
    folders: Iterable[Path],
    carriers: pd.DataFrame,
    settings: Settings,
) -> pd.DataFrame:
    """MAX or MAX2 on the classes of salmon's run. Only MAX2 is told the samples' mutations."""
    mapped = {
        folder.name: read_classes(folder / "aux_info/eq_classes.txt.gz", reference)
        for folder in folders
    }
    layout = {
        key: settings[key] for key in ("paired", "read_length", "fragment_mean", "fragment_sd")
    }
    libraries = pd.DataFrame({"library_size": 1, **layout}, list(mapped))
    told = replace(reference, carriers=carriers, genotyped=pd.DataFrame({"sample": list(mapped)}))
    results = quantify_cohort(told, mapped, libraries, {**settings, "model": model})
    return pd.concat([result["isoforms"] for result in results]).assign(method=model)[COLUMNS]
