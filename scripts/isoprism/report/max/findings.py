"""Mutant expression, and what goes with it, in words, figures and tables."""

import pandas as pd

from isoprism.model.identifiers import gene_labels
from isoprism.model.results import Result
from isoprism.report.max import figures
from isoprism.report.page import Analysis, Figure, Page, Section, Table
from isoprism.report.phrases import counted, error_rate

CITATIONS = [
    "Deng, Mou, Pawitan and Vu (2022). Quantification of mutant-allele expression at isoform level "
    "in cancer from RNA-seq data. NAR Genomics and Bioinformatics."
]
PUBLISHED_CAVEAT = (
    "This run uses the paper's model. Where a sample's own mutations are not used, it takes read "
    "errors for mutations, and gives non-carriers a mutant share of a few percent. It has no "
    "intervals and tests no mutation. Use it to reproduce the paper, and model: likelihood for "
    "findings."
)
MOST_GENES = 6


def describe(analysis: Analysis) -> Page:
    result = analysis.result
    labels = result["genes"].drop_duplicates("gene").set_index("gene", drop=False)
    names = gene_labels(labels)
    sections = [_expression(result, names), _mutations(result)]
    sections += [_drugs(analysis, names)] if "drugs" in result.tables else []
    sections += [_survival(analysis, names)] if "survival" in result.tables else []
    caveat = PUBLISHED_CAVEAT * (analysis.settings["model"] != "likelihood")
    return Page(
        "Mutant and wild-type expression (MAX)",
        _summary(analysis, names),
        [*sections, _checks(result)],
        CITATIONS,
        caveat,
    )


def _summary(analysis: Analysis, names: pd.Series) -> list[str]:
    result, genes = analysis.result, analysis.result["genes"]
    mutant, n_samples = genes[genes["carrier"] & (genes["mutant"] > 0)], len(result["libraries"])
    if mutant.empty:
        return [
            f"No mutant allele of {counted(len(names), 'gene')} is found expressed in "
            f"{counted(n_samples, 'sample')}.",
            *_associations(analysis, names),
        ]
    top = mutant.groupby("gene")["mutant_fraction"].agg(["size", "median"]).nlargest(3, "size")
    listed = "; ".join(
        f"{names[gene]} in {size:,}, at a median share of {share:.0%}"
        for gene, size, share in top.itertuples()
    )
    sentences = [
        f"A mutant allele is expressed in {mutant['sample'].nunique():,} of "
        f"{counted(n_samples, 'sample')}: {listed}."
    ]
    split = result["isoforms"]["split"]
    if vague := int((split == "undetermined").sum()):
        sentences.append(
            f"In {vague:,} of {int((split != 'no_mutation').sum()):,} estimates of a mutant "
            "isoform, the reads cannot tell which isoform carries the mutation (split: "
            "undetermined). Rely on the gene's share there."
        )
    return sentences + _associations(analysis, names)


def _associations(analysis: Analysis, names: pd.Series) -> list[str]:
    result, sentences, level = analysis.result, [], f"at {error_rate(analysis.settings)}"
    if "drugs" in result.tables and len(tested := result["drugs"].query("status == 'tested'")):
        found = tested["drug"][tested["significant"]].unique()
        named = f": {', '.join(found[:5])}" * bool(len(found))
        sentences.append(
            "Carriers with a high and a low mutant ratio differ in their response to "
            f"{len(found) or 'none'} of {counted(tested['drug'].nunique(), 'drug')}, "
            f"{level}{named}."
        )
    if "survival" in result.tables and len(
        tested := result["survival"].query("status == 'tested'")
    ):
        best = tested.iloc[0]
        sentences.append(
            f"Survival is worse with a {best['worse']} mutant ratio of {names[best['gene']]} "
            f"(samples: {best['stratum']}; q = {best['q_value']:.2g})."
            if best["significant"]
            else f"Survival does not differ by mutant ratio, {level}."
        )
    return sentences


def _expression(result: Result, names: pd.Series) -> Section:
    genes, isoforms = result["genes"], result["isoforms"]
    section, carriers = Section("Mutant expression"), genes[genes["carrier"]]
    for number, gene in enumerate(carriers["gene"].value_counts().index[:MOST_GENES], 1):
        name, own = names[gene], genes[genes["gene"] == gene]
        drawing = figures.isoform_expression(
            isoforms[isoforms["gene"] == gene], own["sample"][own["carrier"]]
        )
        section.blocks += [
            Figure(
                f"shares_{number}",
                figures.shares(own),
                f"{name}: the mutant share of each sample's fragments; lines are 95% intervals.",
                f"{name} by sample" * (number > 1),
            ),
            Figure(
                f"isoforms_{number}",
                drawing,
                f"{name}'s main isoforms in carriers. Right: the two alleles add up to what a "
                "reference without mutants counts.",
                f"{name} by isoform" * (number > 1),
            ),
        ]
    shown = carriers if len(carriers) else genes
    columns = ["wild_type", "mutant", "mutant_fraction", "ci_low", "ci_high"]
    section.blocks.append(
        Table(
            shown[["sample", "gene", "gene_name", *columns]],
            "Genes of carriers." if len(carriers) else "All samples.",
            "genes.tsv",
        )
    )
    rows = isoforms.merge(shown[["sample", "gene"]])[
        ["sample", "gene", "isoform", *columns, "split", "unshared_low", "unshared_high"]
    ]
    caption = (
        "Their isoforms. The unshared interval does not assume that a gene's isoforms have one "
        "mutant fraction."
    )
    section.blocks.append(Table(rows, caption, "isoforms.tsv"))
    return section


def _mutations(result: Result) -> Section:
    rows = result["mutations"]
    shown = rows[rows["detected"] | (rows["given"] & (rows["status"] != "outside_genes"))]
    shown = shown.assign(
        mutation=shown["mutation"].str.replace(r"^(.{40}).{2,}$", r"\1…", regex=True)
    )
    if rows["p_value"].isna().all():
        shown = shown.drop(columns=["p_value", "detected"])
    statuses = rows.groupby("status")["mutation"].nunique().rename("mutations").reset_index()
    return Section(
        "Mutations",
        [
            Table(
                shown,
                "Those that the reads show, or that were given for the sample.",
                "mutations.tsv",
            ),
            Table(statuses, "Distinct mutations by status."),
        ],
    )


def _drugs(analysis: Analysis, names: pd.Series) -> Section:
    result = analysis.result
    tested = result["drugs"].query("status == 'tested'").drop(columns="status")
    section = Section(
        "Drug response",
        [
            "Carriers are divided at the median mutant-to-wild-type ratio of the gene's dominant "
            "isoform. A higher AUC or IC50 is more resistant."
        ],
    )
    if len(tested):
        section.blocks.append(
            Figure("drug_volcano", figures.drug_volcanoes(tested), "Every drug, gene and stratum.")
        )
    for number, ((gene, drug), values) in enumerate(
        result["drug_values"].groupby(["gene", "drug"], sort=False), 1
    ):
        title = f"{drug} by the mutant ratio of {names[gene]}"
        section.blocks.append(
            Figure(
                f"drug_{number}",
                figures.drug_boxes(values, analysis.settings.get("split_by")),
                f"{title}.",
                title * (number > 1),
            )
        )
    section.blocks.append(
        Table(tested, "The difference is of the means, high minus low.", "drugs.tsv")
    )
    return section


def _survival(analysis: Analysis, names: pd.Series) -> Section:
    tests, curves = analysis.result["survival"], analysis.result["survival_curves"]
    section = Section(
        "Survival", [Table(tests, "High against low mutant ratio, among carriers.", "survival.tsv")]
    )
    if len(curves):
        drawing = figures.survival_curves(
            curves, tests, names, analysis.settings["survival"]["time"]
        )
        section.blocks.insert(0, Figure("survival", drawing, "Kaplan-Meier curves with 95% bands."))
    return section


def _checks(result: Result) -> Section:
    return Section(
        "Checks",
        [
            Table(
                result["libraries"],
                "What was learned of each library. CPM is per million of library_size: all its "
                "fragments.",
                "libraries.tsv",
            ),
            Table(
                result["competitors"],
                "Paralogs and pseudogenes that competed for reads.",
                "competitors.tsv",
            ),
        ],
    )
