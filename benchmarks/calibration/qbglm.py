"""QBGLM and its follow-ups on data with no signal, and on known effects."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.events import as_counts, beta_binomial, events_table, sheet_of
from benchmarks.measure import Measure, data_folder
from isoprism.api.frames import as_gene_sets, as_settings
from isoprism.formats.motifs import read_motifs
from isoprism.methods.qbglm.enrichment import motif_enrichment, scan_regions
from isoprism.methods.qbglm.pathways import over_representation
from isoprism.model.motifs import REGIONS
from isoprism.model.sequences import decode

GROUPS = ((3, 3), (2, 6), (5, 5), (20, 20), (5, 35), (30, 300), (253, 258))


def no_effect() -> Iterator[Measure]:
    rng = np.random.default_rng(1)
    designs = [(sizes, {}) for sizes in GROUPS]
    designs += [
        ((4, 4), {"paired_by": "patient"}),
        ((40, 40), {"paired_by": "patient"}),
        ((40, 60), {"covariates": ["tissue", "age"]}),
    ]
    for sizes, options in designs:
        p_values = {"calibrated": [], "published": []}
        label = f"{sizes[0]} + {sizes[1]} {' '.join(options)}"
        for _ in range(5):
            sheet = sheet_of(*sizes, rng)
            codes = pd.factorize(sheet["patient" if "paired_by" in options else "tissue"])[0]
            shift = rng.normal(0, 0.7, (6000, codes.max() + 1))[:, codes] if options else 0.0
            counts = beta_binomial(6000, sheet, rng, shift)
            for inference, own in p_values.items():
                own += list(
                    events_table(counts, sheet, inference=inference, **options)["p_value"].dropna()
                )
        calibrated, published = map(np.array, p_values.values())
        yield Measure(f"{label}: p < 0.05", np.mean(calibrated < 0.05), 0.03, 0.06)
        yield Measure(f"{label}: p < 0.001", np.mean(calibrated < 0.001), at_most=0.002)
        yield Measure(f"{label}: p < 0.05, published", np.mean(published < 0.05))


def real_splits() -> Iterator[Measure]:
    """The 50 LUSC tumours, and their 50 normals."""
    rows = pd.read_csv(
        data_folder() / "paired_isoforms/tcga_lusc_50pairs.event_counts.txt", sep=" "
    )
    rng = np.random.default_rng(2)
    tissues = [
        [
            rows[side + tissue].str.replace("NA", "0").str.split(",", expand=True).to_numpy(int)
            for side in "IS"
        ]
        for tissue in "12"
    ]
    for sizes in ((3, 3), (10, 40), (25, 25)):
        for inference in ("calibrated", "published"):
            p_values, sheet = [], sheet_of(*sizes, rng)
            for split in range(60):
                drawn = rng.permutation(50)[: sum(sizes)]
                counts = as_counts(*(reads[:, drawn] for reads in tissues[split % 2]))
                p_values += list(
                    events_table(counts, sheet, inference=inference)["p_value"].dropna()
                )
            yield Measure(
                f"LUSC, {sizes[0]} + {sizes[1]}, {inference}: p < 0.05",
                np.mean(np.array(p_values) < 0.05),
                at_most=0.06 if inference == "calibrated" else 1,
            )


def knockdown() -> Iterator[Measure]:
    """rMATS's calls with a PSI change over 0.2, and at least 20 reads in every sample."""
    path = data_folder() / "tool_outputs/rmats3_tra2/SE.MATS.ReadsOnTargetAndJunctionCounts.txt.gz"
    sheet, theirs = sheet_of(3, 3, np.random.default_rng(0)), pd.read_csv(path, sep="\t")
    reads = [
        np.hstack(
            [
                theirs[f"{side}_SAMPLE_{group}"].str.split(",", expand=True).to_numpy(int)
                for group in "12"
            ]
        )
        for side in ("IC", "SC")
    ]
    called = (
        (theirs["FDR"] < 0.05)
        & (theirs["IncLevelDifference"].abs() > 0.2)
        & (sum(reads).min(axis=1) >= 20)
    )
    yield Measure("rMATS's well-covered calls", called.sum())
    for inference in ("calibrated", "published"):
        ours = events_table(as_counts(*reads), sheet, inference=inference).sort_values(
            "event", ignore_index=True
        )
        yield Measure(
            f"  found, {inference}",
            ours["significant"][called].mean(),
            at_least=0.5 * (inference == "calibrated"),
        )
        yield Measure(f"  with q < 0.05, {inference}", (ours["q_value"][called] < 0.05).mean())
        yield Measure(f"  all findings, {inference}", ours["significant"].sum())


def sets_of_long_genes() -> Iterator[Measure]:
    """Events are significant at random, and some sets hold the genes with most events."""
    rng = np.random.default_rng(3)
    sizes = rng.geometric(0.3, 3000)
    genes = np.array([f"G{at}" for at in range(len(sizes))])
    sets = as_gene_sets(
        {
            f"S{at}": rng.choice(genes, 100, False, sizes ** (at % 3) / np.sum(sizes ** (at % 3)))
            for at in range(60)
        }
    )
    events = pd.DataFrame(
        {
            "gene": genes.repeat(sizes),
            "gene_name": "",
            "status": "tested",
            "event": "",
            "mean_reads": rng.lognormal(3, 1, sizes.sum()),
        }
    )
    for inference in ("calibrated", "published"):
        settings = as_settings("qbglm", contrast={"drug": "d"}, inference=inference)
        runs = [
            over_representation(
                events.assign(significant=rng.random(len(events)) < 0.04), sets, settings
            )["gene_sets"]["significant"].any()
            for _ in range(60)
        ]
        yield Measure(
            f"runs with an enriched set, {inference}",
            np.mean(runs),
            at_most=0.08 if inference == "calibrated" else 1,
        )


def random_regions(n_events: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Exons of uneven length, in surroundings of uneven GC content."""
    events = pd.DataFrame(
        {
            "event": [f"e{at}" for at in range(n_events)],
            "status": "tested",
            "mean_reads": 50.0,
            "delta_psi": rng.choice([-0.3, 0.3], n_events),
            "gc": rng.uniform(0.3, 0.65, n_events),
        }
    )
    lengths = np.tile([120, 250, 250, 0, 250, 250, 120], (n_events, 1))
    lengths[:, 3] = events["length"] = rng.lognormal(4.8, 0.6, n_events).astype(int) + 10
    strong = rng.random(lengths.sum(), np.float32) < events["gc"].to_numpy(np.float32).repeat(
        lengths.sum(axis=1)
    )
    text = decode(
        np.array([0, 3, 1, 2], np.uint8)[
            2 * strong.view(np.uint8) + rng.integers(2, size=len(strong), dtype=np.uint8)
        ]
    )
    ends = np.cumsum(lengths)
    regions = pd.DataFrame(
        {
            "event": events["event"].repeat(7).array,
            "region": np.tile(REGIONS, n_events),
            "contig": "1",
            "start": ends - lengths.ravel(),
            "end": ends,
        }
    )
    return events.assign(exon=events["event"]), regions.assign(
        sequence=[text[start:end] for start, end in zip(regions["start"], ends, strict=True)]
    )


def motifs_in_skewed_exons() -> Iterator[Measure]:
    """The significant exons are the shorter ones, in AT-rich surroundings."""
    rng = np.random.default_rng(4)
    motifs = read_motifs(data_folder() / "motifs/CISBP-RNA_0.6_Homo_sapiens.meme")
    events, regions = random_regions(3000, rng)
    settings = as_settings("qbglm", contrast={"drug": "d"})
    weights = np.exp(-8 * events["gc"]) / events["length"]
    plain = scan_regions(regions, motifs, settings)

    def run(planted: float, **options: str) -> pd.DataFrame:
        chosen, hits = rng.choice(len(events), 80, False, weights / weights.sum()), plain.copy()
        own = regions.iloc[7 * chosen[: round(planted * len(chosen))] + 4]
        hits[own.index] = (
            scan_regions(own.assign(sequence="TGCATGC" + own["sequence"].str[7:]), motifs, settings)
            if planted
            else 0
        )
        table = motif_enrichment(
            events.assign(significant=events.index.isin(chosen)),
            regions,
            hits,
            motifs,
            settings | options,
            1,
        )["motifs"]
        return table[table["significant"]]

    yield Measure(
        "runs with a motif, none planted",
        np.mean([len(run(0)) > 0 for _ in range(60)]),
        at_most=0.08,
    )
    yield Measure(
        "  published", np.mean([len(run(0, inference="published")) > 0 for _ in range(5)])
    )
    found = [run(0.5).query("protein == 'A2BP1'")["region"].to_list() for _ in range(10)]
    yield Measure(
        "RBFOX's motif, planted at half of them: found there alone",
        found.count([REGIONS[4]]) / len(found),
        at_least=0.9,
    )


def unequal_variability() -> Iterator[Measure]:
    """The cases' PSI has twice the controls' SD, or a multiple of its own for each event."""
    rng = np.random.default_rng(9)
    for controls, cases in ((20, 5), (100, 20), (20, 100)):
        sheet = sheet_of(controls, cases, rng)
        for usual, spread in ((2, 0), (1.5, 0.4)):
            factors = np.where(
                sheet["group"] == "b", usual * rng.lognormal(0, spread, (10_000, 1)), 1
            )
            precision = 1 / (0.02 * factors**2).clip(max=0.5) - 1
            mean, depth = rng.uniform(0.2, 0.8, (10_000, 1)), rng.poisson(200, factors.shape)
            inclusion = rng.binomial(depth, rng.beta(mean * precision, (1 - mean) * precision))
            p_values = events_table(as_counts(inclusion, depth - inclusion), sheet)["p_value"]
            label = f"{cases} cases, {usual} times as variable" + " or so" * (spread > 0)
            for level, most in ((0.05, 0.07), (0.001, 0.003)):
                yield Measure(f"{label}: p < {level}", (p_values < level).mean(), at_most=most)


CHECKS = [
    unequal_variability,
    no_effect,
    real_splits,
    knockdown,
    sets_of_long_genes,
    motifs_in_skewed_exons,
]
