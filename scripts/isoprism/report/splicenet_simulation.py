"""The report of SpliceNet's simulation study."""

from isoprism.report.drawing import panels
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted, percent
from isoprism.report.splicenet.findings import CITATIONS


def describe(analysis: Analysis) -> Page:
    table, settings = analysis.result["simulation"], analysis.settings
    # A test that skips the hardest settings would otherwise look the best.
    made = table.groupby(["exons_a", "exons_b", "n_samples"])["size"].transform(
        lambda own: own.notna().all()
    )
    shared = table[made.astype(bool)] if made.any() else table.dropna(subset="size")
    means = shared.groupby("test", sort=False)[["size", "f_score"]].mean()
    summary = [
        "Over the settings that these tests all allow, the F-score averages "
        + ", ".join(f"{row.f_score:.2f} for {row.Index}" for row in means.itertuples())
        + ".",
        f"At a nominal {percent(settings['significance_level'])}, the share of independent pairs "
        "that are rejected averages "
        + ", ".join(f"{row.size:.1%} for {row.Index}" for row in means.itertuples())
        + ".",
        f"Each setting has {counted(settings['replicates'], 'pair')} of normal genes. cca is "
        "Bartlett's test, which cannot be made where the exons outnumber the samples.",
    ]
    shapes, effects = list(table.groupby(["exons_a", "exons_b"], sort=False)), table["c0"].unique()
    figure, axes = panels(len(shapes), len(effects) + 1, 10, 0.6 + 2.2 * len(shapes), sharex=True)
    for row, ((first, second), own) in zip(axes.reshape(len(shapes), -1), shapes, strict=True):
        for panel, effect, column in zip(
            row, [effects[0], *effects], ["size", *["f_score"] * len(effects)], strict=True
        ):
            for test, part in own[own["c0"] == effect].groupby("test", sort=False):
                panel.plot(part["n_samples"], part[column], "-o", markersize=3, label=test)
            title = f"{first} and {second} exons" if column == "size" else f"c0 = {effect:g}"
            panel.set(
                title=title,
                xlabel="samples",
                ylabel=column.replace("f_", "F-"),
                ylim=(0, 1.03 if column != "size" else 2.5 * settings["significance_level"]),
            )
        row[0].axhline(settings["significance_level"], color="black", linestyle=":", linewidth=1)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    wide = (
        table.pivot(
            index=["c0", "exons_a", "exons_b", "test"], columns="n_samples", values="f_score"
        )
        .add_prefix("n = ")
        .reset_index()
    )
    blocks: list[str | Figure | Table] = [
        Figure("simulation", figure, "The dotted line is the nominal level."),
        Table(
            wide,
            "F-scores, as in the paper's Table 1. The file has size and power too.",
            "simulation.tsv",
        ),
    ]
    return Page(
        "Simulation study of SpliceNet",
        summary,
        [Section("Size and F-score", blocks)],
        CITATIONS,
    )
