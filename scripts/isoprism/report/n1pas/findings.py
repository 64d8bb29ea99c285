"""The findings on patients' pathways, in words, figures and tables."""

import pandas as pd

from isoprism.report.n1pas.figures import heatmap, patient_figure, share_figure
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted, error_rate, percent

DRAWN_PATIENTS = 12
HEATMAP_PATHWAYS = 30
DRAWN_PATHWAYS = 5
CITATIONS = [
    "Schissler et al. (2019), for N1PAS: pathways enriched in alternatively spliced genes, from "
    "one patient's paired samples.",
    "Efron (2004), for the local false discovery rate.",
]
PUBLISHED_CAVEAT = (
    "This run uses the paper's test (inference: published), which does not control false "
    "discoveries: with gene labels shuffled, so that no pathway is enriched, it still calls some "
    "in nearly every patient. Use it to reproduce the paper, and inference: calibrated for "
    "findings."
)


def describe_pathways(analysis: Analysis) -> Page:
    several = len(analysis.result["patients"].query("status != 'incomplete_pair'")) > 1
    published = analysis.settings["inference"] == "published"
    sections = [
        _findings(analysis),
        *([_recurrence(analysis)] if several else []),
        _drivers(analysis),
        _patients(analysis),
    ]
    title = "Alternatively spliced pathways (N1PAS)"
    return Page(
        title, _summary(analysis, several), sections, CITATIONS, PUBLISHED_CAVEAT * published
    )


def pathway_labels(table: pd.DataFrame) -> pd.Series:
    """Each pathway's id, with its description where it has one."""
    rows = table.drop_duplicates("pathway").set_index("pathway", drop=False)
    return (rows["pathway"] + " " + rows["description"]).str.strip()


def _strongest_first(pathways: pd.DataFrame) -> pd.DataFrame:
    scored = pathways[pathways["odds_ratio"].notna()]
    return scored.sort_values(
        ["significant", "p_value", "odds_ratio"], ascending=[False, True, False]
    )


def _summary(analysis: Analysis, several: bool) -> list[str]:
    result, settings = analysis.result, analysis.settings
    tested = result["patients"].query("status == 'tested'")
    if tested.empty:
        return ["No patient could be tested. The notes below say why."]
    level = error_rate(settings)
    if settings["inference"] == "published":
        level = f"a local false discovery rate of {percent(settings['locfdr'])}"
    calls = _strongest_first(result["pathways"]).query("significant")
    labels = pathway_labels(result["cohort"])
    who = counted(len(tested), "patient") if several else f"patient {tested['patient'].iloc[0]}"
    if calls.empty:
        sentences = [f"No pathway is enriched in alternatively spliced genes at {level}, in {who}."]
    else:
        best, n_pathways = calls.iloc[0], calls["pathway"].nunique()
        among = f"{calls['patient'].nunique()} of " if several else ""
        sentences = [
            f"{counted(n_pathways, 'pathway is', 'pathways are')} enriched in alternatively "
            f"spliced genes at {level}, in {among}{who}."
            + " That rate holds within each patient."
            * (several and settings["inference"] == "calibrated"),
            f"The strongest is {labels[best['pathway']]}{f' in {best.patient}' * several}: "
            f"{best['n_spliced']} of its {best['n_genes']} measured genes are spliced "
            f"differently (odds ratio {best['odds_ratio']:.2f}).",
        ]
    if several:
        sentences.insert(0, _recurrence_sentence(result["cohort"], labels))
    contrast, share = settings["contrast"], (tested["n_spliced"] / tested["n_genes"]).median()
    return [
        *sentences,
        f"{'In the median patient, ' * several}{share:.0%} of {tested['n_genes'].median():,.0f} "
        f"measured genes use their isoforms differently in {contrast['case']} than in "
        f"{contrast['control']}, and {tested['n_pathways'].median():,.0f} pathways were tested.",
    ]


def _recurrence_sentence(cohort: pd.DataFrame, labels: pd.Series) -> str:
    recurrent = cohort[cohort["significant"]]
    if recurrent.empty:
        return "No pathway recurs across patients more than chance would have it."
    named = "; ".join(labels[recurrent["pathway"][:3]])
    lead = "led by " if len(recurrent) > 3 else ""
    subject = counted(len(recurrent), "pathway recurs", "pathways recur")
    return f"{subject} across patients: {lead}{named}."


def _findings(analysis: Analysis) -> Section:
    ranked = _strongest_first(analysis.result["pathways"])
    cohort = analysis.result["cohort"]
    first = cohort["pathway"][cohort["significant"]]
    chosen = pd.concat([first, ranked["pathway"]]).drop_duplicates()[:HEATMAP_PATHWAYS]
    significant = ranked[ranked["significant"]]
    shown = significant if len(significant) else ranked.head(20)
    caption = (
        "Significant pathways, strongest first."
        if len(significant)
        else "No pathway is significant. These came closest, and are no findings."
    )
    if analysis.settings["inference"] == "calibrated":
        caption += (
            " The p-value compares a pathway with genes of like expression and isoform count; "
            "the local FDR plays no part."
        )
    drawing = heatmap(analysis.result["pathways"], pathway_labels(cohort)[chosen])
    legend = (
        "The top pathways in each patient. Red: more spliced genes than outside the pathway. "
        "A dot marks a significant pathway; grey was not scored."
    )
    table = Table(shown.drop(columns="status"), caption, "pathways.tsv")
    return Section("Pathways", [Figure("heatmap", drawing, legend), table])


def _recurrence(analysis: Analysis) -> Section:
    how = (
        "The p-value is the chance of so many calls if each patient's fell on random pathways."
        if analysis.settings["inference"] == "published"
        else "A pathway recurs if it is enriched in at least two patients, and its genes stand out "
        "from like genes over the whole cohort. Weak evidence adds up, so a pathway can recur "
        "without being significant in any one patient."
    )
    tested = analysis.result["cohort"].query("status == 'tested'").drop(columns="status")
    return Section("Across patients", [how, Table(tested, "Strongest first.", "cohort.tsv")])


def _drivers(analysis: Analysis) -> Section:
    drivers, contrast = analysis.result["drivers"], analysis.settings["contrast"]
    labels = pathway_labels(analysis.result["cohort"])
    called = analysis.result["cohort"].query("significant or n_significant > 0")["pathway"]
    section = Section("Genes behind the top pathways")
    for number, (pathway, rows) in enumerate(drivers.groupby("pathway", sort=False), 1):
        if number > DRAWN_PATHWAYS:
            break
        verdict = "" if (called == pathway).any() else " (not significant)"
        title = f"{labels[pathway]} in {rows['patient'].iloc[0]}{verdict}"
        caption = (
            f"{title}: its most changed genes, with their Hellinger distances. "
            "Within a gene, each colour is one isoform."
        )
        drawing = share_figure(rows, str(contrast["control"]), str(contrast["case"]))
        section.blocks.append(Figure(f"genes_{number}", drawing, caption, title * (number > 1)))
    section.blocks.append(
        Table(drivers, "Each top pathway in its strongest patient.", "drivers.tsv")
    )
    return section


def _patients(analysis: Analysis) -> Section:
    result = analysis.result
    patients = result["patients"]
    scored = patients[patients["status"].isin(["tested", "fit_failed"])]
    ranked = scored.sort_values("n_significant", ascending=False, kind="stable")
    asked = ranked["patient"].isin(analysis.settings["show_patients"])
    drawn = pd.concat([ranked[asked], ranked[~asked].head(DRAWN_PATIENTS)])
    section = Section(
        "Patients", [Table(patients, "Each patient's counts and cut.", "patients.tsv")]
    )
    if len(drawn) < len(scored):
        section.blocks.append(
            f"The {DRAWN_PATIENTS} patients with most findings are drawn; show_patients adds more."
        )
    for order, (row, patient) in enumerate(drawn.iterrows()):
        name = patient["patient"]
        genes, pathways, mixture = (
            result[table][result[table]["patient"] == name]
            for table in ("genes", "pathways", "mixtures")
        )
        drawing = patient_figure(genes["hellinger"], patient["cut"], pathways, mixture)
        caption = (
            f"{name}. Left: how far each gene's isoform shares lie apart, and the two-means cut. "
            "Right: the pathways' odds ratios"
            + (", with the mixture fitted to them." if len(mixture) else "; no mixture fits them.")
        )
        label = f"{name}: {counted(patient['n_significant'], 'pathway')}"
        section.blocks.append(Figure(f"patient_{row + 1}", drawing, caption, label * (order > 0)))
    return section
