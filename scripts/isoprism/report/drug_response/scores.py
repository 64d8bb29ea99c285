"""The report of samples scored by saved models."""

from isoprism.report.drawing import panel_grid, shortened
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted
from isoprism.report.qbglm.findings import CITATIONS

MOST_MODELS = 8


def describe(analysis: Analysis) -> Page:
    result = analysis.result
    models, scored = result["models"], result["predictions"].query("status == 'tested'")
    groups = list(scored.groupby(["drug", "features"], sort=False))
    # The headline goes to the model with most terms, since some have covariates alone.
    sizes = models.set_index(["drug", "features"])["n_features"]
    (drug, name), last = max(groups, key=lambda group: sizes[group[0]])
    subject = counted(len(last), "scored sample")
    n_resistant = (last["predicted"] == "resistant").sum()
    summary = [
        f"The {name} model calls {n_resistant:,} of {subject} resistant to {drug}."
        if (last["predicted"] != "").any()
        else f"The {name} model ranks {subject} by resistance to {drug}, but cannot class them.",
        f"{len(groups):,} of {counted(len(models), 'saved model')} could be applied. The dataset "
        f"lacks {result['missing']['feature'].nunique() or 'none'} of their features.",
    ]
    figure, axes = panel_grid(min(len(groups), MOST_MODELS), 4, 2.4)
    for panel, ((drug, name), own) in zip(axes, groups, strict=False):
        panel.hist(own["probability_resistant"], 20, (0, 1))
        panel.set(
            title=f"{shortened(drug, 16)}, {name}",
            xlabel="probability of resistance",
            ylabel="samples",
        )
    sections = [
        Section(
            "Scores",
            [
                Figure(
                    "scores", figure, "The models learned from the two outer thirds of their lines."
                ),
                Table(result["predictions"], "Each sample under each model.", "predictions.tsv"),
            ],
        ),
        Section(
            "Features",
            [
                Table(models, "The models.", "models.tsv"),
                Table(result["missing"], "Features that the dataset lacks.", "missing.tsv"),
            ],
        ),
    ]
    if len(result["metrics"]):
        sections.insert(
            1,
            Section(
                "Against the dataset's own responses",
                [Table(result["metrics"], "On its sensitive and resistant thirds.", "metrics.tsv")],
            ),
        )
    return Page("Drug response under saved models", summary, sections, CITATIONS)
