"""Estimates against the truth, as the paper's tables of absolute proportion error (APE)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from isoprism.model.mutations import MutantReference

ALLELES = ["wild_type", "mutant"]
ERRORS = ["wild_type_ape", "mutant_ape"]
TRUTH = ["true_wild_type", "true_mutant"]
UNIT = ["sample", "gene", "isoform"]


def accuracy_tables(
    reference: MutantReference, truth: pd.DataFrame, estimates: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Tables estimates, accuracy (Table 3), by_isoform (Table 5), by_profile (Table 4), detection.

    An APE is the median over samples, and then over a gene's isoforms.
    """
    rows = pd.concat(
        [
            _at_level(level, groups, truth, estimates)
            for level, groups in _levels(reference, estimates)
        ],
        ignore_index=True,
    )
    rows.insert(0, "scenario", rows["sample"].str.rpartition("_")[0])
    rows = _with_errors(rows)
    keys, own = ["scenario", "level", "gene", "method"], rows[rows["level"] == "isoform"]
    by_isoform = rows.groupby([*keys, "isoform"])[ERRORS].median()
    by_profile = own[own["scenario"] == "mutated"].groupby(["gene", "method", "profile", "isoform"])
    return {
        "accuracy": by_isoform.groupby(keys).median().reset_index(),
        "by_isoform": by_isoform.xs("isoform", level="level").reset_index(),
        "by_profile": by_profile[ERRORS].median().assign(n_samples=by_profile.size()).reset_index(),
        "detection": _detection(rows),
        "estimates": own.drop(columns="level"),
    }


def _levels(
    reference: MutantReference, estimates: pd.DataFrame
) -> Iterator[tuple[str, pd.Series | None]]:
    """Ways to sum isoforms, each as a group for every isoform. None is a method's own rows."""
    targets = reference.targets.set_index("isoform", drop=False)
    yield "isoform", None
    yield "gene", targets["gene"]
    merged = estimates["isoform"][estimates["method"].isin(["max", "max2"])]
    if len(merged):
        yield "paralog_groups", _holding(targets.index, merged)
    exons = [own[["start", "end"]].to_numpy() for _, own in reference.exons.groupby("row")]
    onward = [
        own[::-1, ::-1].ravel() if strand == "-" else own.ravel()
        for own, strand in zip(exons, targets["strand"], strict=True)
    ]
    # The margins: sums by the end of the first exon, and by the last splice sites.
    for borders in (slice(1, 2), slice(-6, -1)):
        yield (
            "margins",
            pd.Series(
                [f"{'start' if borders.start > 0 else 'end'} {own[borders]}" for own in onward],
                targets.index,
            ),
        )


def _holding(isoforms: pd.Index, merged: pd.Series) -> pd.Series:
    """The merged row that holds each isoform."""
    holder = {part: name for name in merged.unique() for part in name.split("+")}
    return pd.Series([holder[name.split("+")[0]] for name in isoforms], isoforms)


def _at_level(
    level: str, groups: pd.Series | None, truth: pd.DataFrame, estimates: pd.DataFrame
) -> pd.DataFrame:
    parts, isoforms = [], pd.Index(truth["isoform"].unique())
    for _, own in estimates.groupby("method"):
        rows = _holding(isoforms, own["isoform"])
        labels = rows if groups is None else groups[isoforms]
        # A merged row that straddles two groups belongs to neither.
        of_rows = labels.groupby(rows).agg(
            lambda names: names.iloc[0] if names.nunique() == 1 else None
        )
        broken = labels[rows.map(of_rows).isna()]
        true = truth.assign(isoform=truth["isoform"].map(labels))[
            ~truth["gene"].isin(truth["gene"][truth["isoform"].isin(broken.index)])
        ]
        true = true.groupby([*UNIT, "profile"], as_index=False)[TRUTH].sum()
        if groups is not None:
            own = (
                own.assign(isoform=own["isoform"].map(of_rows))
                .groupby(["method", *UNIT], as_index=False)[ALLELES]
                .sum()
            )
        parts.append(own.merge(true).assign(level=level))
    return pd.concat(parts)


def _with_errors(rows: pd.DataFrame) -> pd.DataFrame:
    """The allele that a scenario leaves out is measured against the other, as in the paper."""
    errors = {}
    for allele, other, absent_in in (
        ("wild_type", "mutant", "all_mutant"),
        ("mutant", "wild_type", "non_mutated"),
    ):
        true = rows[f"true_{allele}"]
        absent = (rows["scenario"] == absent_in) & (true == 0)
        counted = (
            (true > 0) & (rows["scenario"] != absent_in)
            | absent
            | rows["scenario"].str.startswith("one_isoform")
        )
        errors[f"{allele}_ape"] = (
            (rows[allele] - true).abs() / (true.mask(absent, rows[f"true_{other}"]) + 1)
        ).where(counted)
    return rows.assign(**errors)


def _detection(rows: pd.DataFrame) -> pd.DataFrame:
    """How often a gene has any mutant, how far off its share is, and the intervals' coverage."""
    keys, true = ["scenario", "gene", "method"], rows["true_mutant"] / rows[TRUTH].sum(axis=1)
    scored = rows.assign(
        any_mutant=rows["mutant"] > 0,
        share_error=(rows["mutant"] / rows[ALLELES].sum(axis=1) - true).abs(),
        coverage=np.where(
            rows["ci_low"].notna() & (true > 0),
            true.between(rows["ci_low"] - 1e-9, rows["ci_high"] + 1e-9),
            np.nan,
        ),
    )
    genes = scored[scored["level"] == "gene"].groupby(keys)
    table = genes.agg(
        n_samples=("sample", "size"),
        any_mutant=("any_mutant", "mean"),
        share_error=("share_error", "median"),
    )
    return table.join(scored.groupby(keys)["coverage"].mean()).reset_index()
