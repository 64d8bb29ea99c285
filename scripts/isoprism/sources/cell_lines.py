"""CCLE's tables and reads (Ghandi et al., 2019), and CTRP v2's responses."""

from functools import partial

from isoprism.model.errors import InputError
from isoprism.model.settings import Settings
from isoprism.sources import ena
from isoprism.sources.addresses import with_options
from isoprism.sources.offers import SHEET, Offer, Part, Paths, read_sheet, save
from isoprism.sources.streams import (
    copy_samples,
    header_of,
    open_member,
    read_text_table,
    text_table,
)

CCLE = "https://data.broadinstitute.org/ccle"
LINES = with_options(
    f"{CCLE}/Cell_lines_annotations_20181226.txt", md5="4135a80259211b6cbb2a405be8d3fc87"
)
URLS = {
    "isoforms": with_options(
        f"{CCLE}/CCLE_RNAseq_rsem_transcripts_tpm_20180929.txt.gz",
        md5="997d19a477332b6f978a3f144706baa4",
    ),
    "genes": f"{CCLE}/CCLE_RNAseq_genes_counts_20180929.gct.gz",
}
LABELS = {
    "isoforms": {"id": "transcript_id", "gene": "gene_id"},
    "genes": {"id": "Name", "gene_name": "Description"},
}
UNITS, ABOVE_HEADER = {"isoforms": "tpm", "genes": "counts"}, {"isoforms": 0, "genes": 2}
CTRP = (
    "https://ctd2-data.nci.nih.gov/Public/Broad/CTRPv2.0_2015_ctd2_ExpandedDataset/"
    "CTRPv2.0_2015_ctd2_ExpandedDataset.zip"
)
CTRP_MEMBERS = {
    "data.curves_post_qc": ["experiment_id", "master_cpd_id", "area_under_curve"],
    "meta.per_experiment": ["experiment_id", "master_ccl_id"],
    "meta.per_cell_line": ["master_ccl_id", "ccl_name"],
    "meta.per_compound": ["master_cpd_id", "cpd_name"],
}


def offer_ccle(own: Settings, folder: str) -> Offer:
    urls = {table: URLS[table] for table in own["tables"]}
    runs = {"runs": ena.report_url("PRJNA523380")} if own["reads"] else {}
    found = Offer(
        {SHEET: Part({"lines": LINES, **urls, **runs}, partial(_write_sheet, own))},
        reads="paired" * own["reads"],
    )
    for table, url in urls.items():
        found.parts[f"{table}.tsv"] = Part({"matrix": url}, partial(_write_matrix, table), (SHEET,))
        found.keys[table] = {"table": f"{folder}/{table}.tsv", "unit": UNITS[table]}
    if own["reads"] or "isoforms" in urls:
        found.keys["reference"] = dict.fromkeys(
            ["annotation"] + ["genome"] * own["reads"], "gencode_v19"
        )
    return found


def _write_sheet(own: Settings, files: Paths, target: str) -> None:
    lines = read_text_table(files["lines"], ["CCLE_ID", "depMapID"], quoting=3).drop_duplicates(
        "CCLE_ID"
    )
    sheet = lines[["CCLE_ID", "depMapID"]].set_axis(["sample", "depmap_id"], axis=1)
    if "runs" in files:
        sheet = ena.read_runs(files["runs"]).drop(columns="title").merge(sheet, how="left")
    for table in own["tables"]:
        sheet = sheet[sheet["sample"].isin(header_of(files[table], ABOVE_HEADER[table]))]
    if sheet.empty:
        raise InputError(f"{files['lines']}: none of its lines is in all of the chosen tables.")
    sheet = ena.only_listed(sheet, own["samples"])
    save(target, sheet.assign(lineage=sheet["sample"].str.partition("_")[2].str.lower()))


def _write_matrix(table: str, files: Paths, target: str) -> None:
    lines = list(read_sheet(files)["sample"].unique())
    copy_samples(files["matrix"], LABELS[table], lines, target, ABOVE_HEADER[table])


def offer_ctrp(_: Settings, folder: str) -> Offer:
    return Offer(
        {"drug_response.tsv": Part({"archive": CTRP}, _write_responses)},
        {"drug_response": f"{folder}/drug_response.tsv"},
    )


def _write_responses(files: Paths, target: str) -> None:
    tables = []
    for name, columns in CTRP_MEMBERS.items():
        with open_member(files["archive"], f"/v20.{name}.txt") as stream:
            tables.append(
                text_table(stream, f"{files['archive']}, v20.{name}.txt", columns, quoting=3)[
                    columns
                ]
            )
    curves, *others = tables
    for other in others:
        # An experiment stands once for each of its runs.
        curves = curves.merge(other.drop_duplicates())
    save(target, curves[["ccl_name", "cpd_name", "area_under_curve"]])
