"""MAX on its paper's simulation: 100 samples at the paper's depths, beside tuned salmon."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measure import Measure, data_folder, scratch, through_snakemake
from benchmarks.mutant_genes import LISTS, aml_dataset, reference_of

ALLELES = ("wild_type", "mutant")


def study(folder: Path, *lists: str | Path, **options: Any) -> dict[str, pd.DataFrame]:
    depths = str(data_folder() / "aml_genes/paper_simulation_depths.tsv")
    analysis = {"method": "max_simulation", "dataset": "aml", "depths": depths, **options}
    through_snakemake(
        folder, {"datasets": {"aml": aml_dataset(*lists)}, "analyses": {"study": analysis}}
    )
    names = ("accuracy", "by_isoform", "detection")
    return {name: pd.read_csv(folder / f"results/study/{name}.tsv", sep="\t") for name in names}


def errors(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    rows = tables["accuracy"].set_index(["level", "gene", "method"]).sort_index()
    return rows[["wild_type_ape", "mutant_ape"]].set_axis(ALLELES, axis=1)


def mutated_samples() -> Iterator[Measure]:
    with scratch() as folder:
        tables = study(folder, scenarios=["mutated"], compare=["salmon", "max", "max2"])
    ape = errors(tables)
    found = tables["detection"].query("method == 'likelihood'").set_index("gene")
    for level, gene, most, ratio in (
        ("isoform", "FLT3", 0.09, 0.9),
        ("isoform", "NPM1", 0.05, 0.8),
        ("isoform", "TP53", 1, 1.1),
        ("margins", "TP53", 0.03, 0.5),
    ):
        own = ape.loc[level, gene]
        for allele in ALLELES:
            yield Measure(
                f"{gene}, {level}: APE of {allele}", own.loc["likelihood", allele], at_most=most
            )
        yield Measure(
            "  over salmon's", own.loc["likelihood"].sum() / own.loc["salmon"].sum(), at_most=ratio
        )
        for method in own.index.drop("likelihood"):
            yield Measure(f"  {method}, mean of both alleles", own.loc[method].mean())
    yield Measure("TP53: error of the gene's share", found.loc["TP53", "share_error"], at_most=0.01)
    yield Measure("carriers found", found["any_mutant"].mean(), at_least=0.99)
    for gene, coverage in found["coverage"].items():
        yield Measure(f"{gene}: coverage of the intervals", coverage)
    yield Measure("coverage of the intervals", found["coverage"].mean(), 0.92, 0.98)


def non_carriers() -> Iterator[Measure]:
    with scratch() as folder:
        found = study(folder, scenarios=["non_mutated"], compare=[])["detection"]
    yield Measure(
        "non-carriers without any mutant",
        1 - found.query("method == 'likelihood'")["any_mutant"].mean(),
        at_least=0.99,
    )


def low_shares() -> Iterator[Measure]:
    with scratch() as folder:
        ape = errors(study(folder, scenarios=["low_share"], compare=["salmon"], genes=["NPM1"]))
    own = ape.loc["isoform", "NPM1"]["mutant"]
    yield Measure(
        "NPM1 at shares of 0.1 to 0.6: mutant APE over salmon's",
        own["likelihood"] / own["salmon"],
        at_most=0.6,
    )


def one_mutant_isoform() -> Iterator[Measure]:
    """FLT3's real substitutions lie far from the exon that sets its isoforms apart, so add some."""
    reference = reference_of(aml_dataset(), genes=["FLT3"])
    coding, other = (
        set(map(tuple, own[["start", "end"]].to_numpy()))
        for _, own in reference.exons.groupby("row")
    )
    border = sum(end - start + 1 for start, end in coding if end < min(other - coding)[0])
    places = [at for start, end in sorted(coding) for at in range(start, end + 1)]
    bases = {at: reference.texts[0][at] for at in range(border - 190, border + 200, 20)}
    rows = [("chr13", places[at], base, "C" if base == "A" else "A") for at, base in bases.items()]
    with scratch() as folder:
        pd.DataFrame(rows, columns=["chrom", "pos", "ref", "alt"]).to_csv(
            folder / "near.csv", index=False
        )
        tables = study(
            folder,
            *LISTS,
            folder / "near.csv",
            scenarios=["one_isoform_near"],
            compare=[],
            genes=["FLT3"],
        )
    ape = tables["by_isoform"].query("method == 'likelihood'").set_index("isoform")
    yield Measure("one mutant isoform: its APE", ape.loc["NM_004119", "mutant_ape"], at_most=0.15)
    yield Measure(
        "one mutant isoform: its wild type's APE",
        ape.loc["NM_004119", "wild_type_ape"],
        at_most=0.15,
    )
    yield Measure(
        "one mutant isoform: the silent one's APE", ape.loc["NR_130706", "mutant_ape"], at_most=0.05
    )


CHECKS = [non_carriers, one_mutant_isoform, low_shares, mutated_samples]
