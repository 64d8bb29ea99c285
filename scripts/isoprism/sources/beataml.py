"""BeatAML's open tables (Bottomly et al., 2022), and its controlled reads at the GDC."""

import json
from functools import partial
from urllib.parse import quote, urlencode

import pandas as pd

from isoprism.formats.results import read_json
from isoprism.formats.table import Table
from isoprism.model.errors import InputError, examples
from isoprism.model.settings import Settings
from isoprism.sources.addresses import GDC, with_options
from isoprism.sources.barcodes import with_follow_up
from isoprism.sources.ena import only_listed
from isoprism.sources.offers import SHEET, UNSLICED, Offer, Part, Paths, save
from isoprism.sources.streams import positions, read_text_table

BASE = "https://github.com/biodev/beataml2.0_data/raw/main"
MUTATIONS = with_options(
    f"{BASE}/beataml_wes_wv1to4_mutations_dbgap.txt",
    sha256="5a5a5eb8f492b1385aebe85c490b9333f65590f09391a7c1951b04dd1dba1680",
)
CLINICAL = with_options(
    f"{BASE}/beataml_wv1to4_clinical.xlsx",
    sha256="bc692f647f93945e1cf883271af5501bf75c8af3e681676241093c198ed167ad",
)
CURVES = with_options(
    f"{BASE}/beataml_probit_curve_fits_v4_dbgap.txt",
    sha256="d4bc5f0d91f66314107411e0f2511adc987e29df5b83d9b03df56d3d12928314",
)
COLUMNS = {
    "dbgap_rnaseq_sample": "sample",
    "dbgap_subject_id": "patient",
    "dbgap_dnaseq_sample": "dna_sample",
    "FLT3-ITD": "flt3_itd",
    "NPM1": "npm1",
    "allelic_ratio": "itd_allelic_ratio",
    "cohort": "wave",
}
COLLECTED = "timeOfSampleCollectionRelativeToInclusion"
SEARCH = {
    "cases.project.project_id": "BEATAML1.0-COHORT",
    "experimental_strategy": "RNA-Seq",
    "analysis.workflow_type": "STAR 2-Pass Genome",
    "data_format": "BAM",
}


def offer(own: Settings, folder: str) -> Offer:
    has_reads = bool(own["slice_genes"] or own["whole_reads"])
    if own["slice_genes"] and own["whole_reads"]:
        raise InputError("`beataml` takes `slice_genes` or `whole_reads`, not both.")
    urls = {"clinical": CLINICAL} | ({"bams": _search_url()} if has_reads else {})
    keys = {
        "mutations": [MUTATIONS],
        "id_columns": {"mutations": "dna_sample"},
        "drug_response": f"{folder}/drug_response.tsv",
    }
    return Offer(
        {
            SHEET: Part(urls, partial(_write_sheet, own)),
            "drug_response.tsv": Part({"curves": CURVES}, _write_responses),
        },
        # The calls are of GRCh37. MAX takes only the sequences from the BAM files of GRCh38.
        keys
        | (
            {"reference": dict.fromkeys(("genome", "annotation"), "refgene_hg19")}
            if has_reads
            else {}
        ),
        "bam1" * has_reads,
    )


def _search_url() -> str:
    terms = [
        {"op": "in", "content": {"field": field, "value": [value]}}
        for field, value in SEARCH.items()
    ]
    query = {
        "filters": json.dumps({"op": "and", "content": terms}),
        "fields": "file_id,md5sum,total_reads,cases.samples.submitter_id",
        "sort": "file_id:asc",
        "size": 500,
    }
    return with_options(f"{GDC}/files?{urlencode(query)}", name="beataml_bams.json", pages=True)


def _write_sheet(own: Settings, files: Paths, target: str) -> None:
    """One specimen for each patient: the earliest with both RNA and DNA, or else with RNA."""
    cells = Table(files["clinical"], expected=list(COLUMNS)).text()
    positions(
        list(cells.columns),
        [*COLUMNS, COLLECTED, "vitalStatus", "overallSurvival"],
        files["clinical"],
    )
    rows = cells.rename(columns=COLUMNS).query("sample != ''")
    reads = _reads(own, files["bams"], rows["sample"]) if "bams" in files else rows[["sample"]]
    rows = only_listed(rows[rows["sample"].isin(reads["sample"])], own["samples"])
    rows = rows.assign(
        no_dna=rows["dna_sample"] == "", day=pd.to_numeric(rows[COLLECTED], errors="coerce")
    )
    rows = rows.sort_values(["no_dna", "day", "sample"]).drop_duplicates("patient")
    patients = rows.set_index("patient")
    dead = patients["vitalStatus"].map({"Dead": 1, "Alive": 0})
    sheet = with_follow_up(rows[list(COLUMNS.values())], "os", patients["overallSurvival"], dead)
    save(target, sheet.merge(reads.drop_duplicates("sample")).sort_values("sample"))


def _reads(own: Settings, listing: str, known: pd.Series) -> pd.DataFrame:
    named = {
        sample["submitter_id"]: hit
        for hit in read_json(listing)["data"]["hits"]
        for case in hit.get("cases", [])
        for sample in case.get("samples", [])
    }
    if not (hits := {name: named[name] for name in known if name in named}):
        raise InputError(
            f"{listing}: the GDC's samples ({examples(named, 3)}) are none of the clinical "
            f"table's ({examples(known, 3)})."
        )
    reads = pd.DataFrame(
        {"sample": list(hits), "bam": [_bam_url(own, *item) for item in hits.items()]}
    )
    if own["whole_reads"]:
        return reads
    if uncounted := [name for name, hit in hits.items() if not hit.get("total_reads")]:
        raise InputError(
            f"{listing}: the GDC gives no total of reads for {examples(uncounted, 3)}, without "
            "which a slice has no CPM. Use `whole_reads: true`."
        )
    return reads.assign(**{UNSLICED: [hit["total_reads"] // 2 for hit in hits.values()]})


def _bam_url(own: Settings, sample: str, hit: Settings) -> str:
    file, name = quote(hit["file_id"], safe=""), f"{sample}.bam"
    if own["whole_reads"]:
        return with_options(f"{GDC}/data/{file}", name=name, token=True, md5=hit["md5sum"])
    # Reads across a long insertion often fail to map, and they are the evidence for it.
    query = urlencode(
        {"gencode": sorted(map(str.upper, own["slice_genes"])), "region": "unmapped"}, doseq=True
    )
    return with_options(f"{GDC}/slicing/view/{file}?{query}", name=name, token=True)


def _write_responses(files: Paths, target: str) -> None:
    columns = ["dbgap_rnaseq_sample", "inhibitor", "auc", "ic50"]
    rows = read_text_table(files["curves"], [*columns, "paper_inclusion"])
    used = ~rows[columns[0]].isin(["", "NA"]) & (rows["paper_inclusion"].str.upper() != "FALSE")
    save(target, rows.loc[used, columns].rename(columns={columns[0]: "sample"}))
