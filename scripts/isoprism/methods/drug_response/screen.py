"""All drugs together: their q-values, their classes by lineage, and their saved models."""

from dataclasses import fields

import pandas as pd

from isoprism.methods.drug_response.tables import (
    FEWEST_IN_A_CLASS,
    MODEL,
    stacked,
)
from isoprism.model.classifiers import Classifier, DrugModels, Term
from isoprism.model.responses import CLASSES
from isoprism.model.results import Result
from isoprism.model.samples import Samples
from isoprism.model.settings import Settings
from isoprism.model.variables import read_covariates
from isoprism.stats.multiple_testing import benjamini_hochberg


def join_drugs(blocks: list[Result], samples: Samples, settings: Settings) -> Result:
    """All blocks' tables, with q-values over all drugs, and the classes' make-up by lineage."""
    first = next(block for block in blocks if block.filters)
    tables = {
        name: table.sort_values("drug", kind="stable", ignore_index=True)
        for name, table in stacked(block.tables for block in blocks).items()
    }
    result = Result(tables, first.filters, first.notes, first.facts)
    statuses = tables["metrics"].groupby("drug")["status"].first()
    advice = (
        f"A drug needs {settings['min_lines']} sensitive and resistant lines (`min_lines`), and "
        f"{FEWEST_IN_A_CLASS} of each. {_class_sizes(tables['classes'], statuses.index[0])}"
    )
    result.tally(
        "drugs with enough lines", statuses.index, (statuses != "too_few_lines").to_numpy(), advice
    )
    for table in (tables["metrics"], tables["gains"]):
        after = list(table.columns).index("p_value") + 1
        table.insert(
            after, "q_value", benjamini_hochberg(table["p_value"].to_numpy(float, copy=True))
        )
        table.insert(after + 1, "significant", table["q_value"] <= settings["fdr"])
    classed, column = tables["classes"].query("`class` != ''"), _lineage_column(samples, settings)
    lineages = classed["sample"].map(samples.levels(column) if column else {}).rename("lineage")
    counts = pd.crosstab([classed["drug"], lineages], classed["class"]).reindex(
        columns=list(CLASSES), fill_value=0
    )
    tables["lineages"] = counts.rename_axis(columns=None).reset_index()
    return result


def _class_sizes(classes: pd.DataFrame, drug: str) -> str:
    own = classes[classes["drug"] == drug]
    sensitive, resistant = ((own["class"] == side).sum() for side in CLASSES)
    text = (
        f"Of {len(own):,} lines, {sensitive:,} are sensitive to {drug} and {resistant:,} resistant"
    )
    tied = own["response"].value_counts().max()
    return text + f", as {tied:,} share one response" * bool(tied > len(own) / 3 > 1) + "."


def _lineage_column(samples: Samples, settings: Settings) -> str | None:
    categorical = (
        read_covariates(samples, settings, Result()).select_dtypes(exclude="number").columns
    )
    return next(
        (
            name
            for name in (settings.get("lineage_column"), "lineage", *categorical)
            if name and samples.has(name)
        ),
        None,
    )


def saved_models(result: Result, settings: Settings) -> DrugModels:
    columns = [field.name for field in fields(Term)]
    fitted = result["metrics"].dropna(subset="intercept")
    terms = {
        key: [Term(*row) for row in own[columns].to_numpy().tolist()]
        for key, own in result["features"].groupby(MODEL)
    }
    classifiers = [
        Classifier(drug, name, intercept, terms.get((drug, name), []))
        for drug, name, intercept in fitted[[*MODEL, "intercept"]].to_numpy().tolist()
    ]
    return DrugModels(
        classifiers,
        settings["psi_interval"],
        result.facts.get("expression_scale", ""),
        settings["inference"],
    )
