"""A cohort of TCGA or TARGET from UCSC Xena's Toil tables (Vivian et al., 2017)."""

from functools import partial

from isoprism.model.errors import InputError, suggestion
from isoprism.model.settings import Settings
from isoprism.sources.barcodes import barcode_sheet, with_follow_up
from isoprism.sources.offers import SHEET, Offer, Part, Paths, read_sheet, save
from isoprism.sources.streams import copy_samples, header_of, read_text_table

HUB = "https://toil.xenahubs.net/download"
CDR = "https://pancanatlas.xenahubs.net/download/Survival_SupplementalTable_S1_20171025_xena_sp"
# Each unit's table, and what was added before the logarithm.
TABLES = {"tpm": ("rsem_isoform_tpm", 0.001), "counts": ("Kallisto_est_counts", 1)}
TARGET_CODES = {"ALL": 10, "AML": 20, "AML-IF": 21, "NBL": 30, "WT": 50, "CCSK": 51, "RT": 52}
ENDPOINTS = ("OS", "DSS", "DFI", "PFI")
TRAITS = {
    "age_at_initial_pathologic_diagnosis": "age",
    "gender": "sex",
    "ajcc_pathologic_tumor_stage": "stage",
}


def offer(own: Settings, folder: str) -> Offer:
    cohort, (table, offset) = own["cohort"], TABLES[own["unit"]]
    is_target = cohort.startswith("TARGET-")
    urls = {"matrix": f"{HUB}/{'target' if is_target else 'tcga'}_{table}.gz"}
    sheet = (
        Part(urls, partial(_write_target, cohort))
        if is_target
        else Part(urls | {"cdr": CDR}, partial(_write_tcga, cohort))
    )
    return Offer(
        {SHEET: sheet, "isoforms.tsv": Part(urls, _write_isoforms, (SHEET,))},
        {
            "isoforms": {
                "table": f"{folder}/isoforms.tsv",
                "unit": "log",
                "log": {"base": 2, "offset": offset},
            },
            "reference": {"annotation": "gencode_v23"},
        },
    )


def _write_target(cohort: str, files: Paths, target: str) -> None:
    prefix = f"TARGET-{TARGET_CODES[cohort.removeprefix('TARGET-')]}-"
    if not (barcodes := [name for name in header_of(files["matrix"]) if name.startswith(prefix)]):
        raise InputError(f"{files['matrix']}: no column starts with {prefix}, as {cohort} does.")
    save(target, barcode_sheet(barcodes))


def _write_tcga(cohort: str, files: Paths, target: str) -> None:
    kind, times = "cancer type abbreviation", [f"{name}.time" for name in ENDPOINTS]
    rows = read_text_table(files["cdr"], ["sample", kind, *ENDPOINTS, *times])
    patients = rows.groupby(rows["sample"].str[:12]).first()
    sheet = barcode_sheet(header_of(files["matrix"]))
    cohorts = sheet["patient"].map(patients[kind])
    if (sheet := sheet[cohorts == cohort]).empty:
        raise InputError(
            f"{files['matrix']}: it has no sample of {cohort}. "
            f"{suggestion(cohort, cohorts.dropna().unique())}"
        )
    for name, time in zip(ENDPOINTS, times, strict=True):
        sheet = with_follow_up(sheet, name.lower(), patients[time], patients[name])
    save(target, sheet.join(patients.filter(list(TRAITS)).rename(columns=TRAITS), on="patient"))


def _write_isoforms(files: Paths, target: str) -> None:
    copy_samples(files["matrix"], {"id": "sample"}, list(read_sheet(files)["sample"]), target)
