"""The FASTQ files of a project at the European Nucleotide Archive."""

from functools import partial

import pandas as pd

from isoprism.model.errors import InputError, examples, suggestion
from isoprism.model.settings import Settings
from isoprism.sources.addresses import with_options
from isoprism.sources.offers import SHEET, Offer, Part, Paths, save
from isoprism.sources.streams import read_text_table

REPORT = "https://www.ebi.ac.uk/ena/portal/api/filereport"
FIELDS = (
    "run_accession",
    "sample_accession",
    "sample_alias",
    "sample_title",
    "library_strategy",
    "fastq_ftp",
    "fastq_md5",
)


def offer(own: Settings, _: str) -> Offer:
    return Offer(
        {SHEET: Part({"runs": report_url(own["project"])}, partial(_write_sheet, own))},
        reads="paired",
    )


def report_url(project: str) -> str:
    query = f"accession={project}&result=read_run&fields={','.join(FIELDS)}"
    return with_options(f"{REPORT}?{query}", name=f"{project}.tsv")


def read_runs(path: str, sample_column: str = "sample_alias") -> pd.DataFrame:
    """A row for each RNA-seq run: sample, title, fq1 and fq2."""
    runs = read_text_table(path, FIELDS)
    usable = runs[(runs["library_strategy"] == "RNA-Seq") & (runs["fastq_ftp"] != "")]
    if usable.empty:
        raise InputError(
            f"{path}: no run is RNA-Seq with open FASTQ files. Its runs are "
            f"{examples(runs['library_strategy'].unique())}."
        )
    mates = [_mates(*row) for row in usable[["fastq_ftp", "fastq_md5"]].to_numpy()]
    names = usable[sample_column].replace("", None).fillna(usable["sample_accession"])
    # Submitters may give unlike samples one alias, which would pool their reads.
    shared = usable["sample_accession"].groupby(names).transform("nunique") > 1
    rows = pd.DataFrame(mates, usable.index, ["fq1", "fq2"]).assign(
        sample=names.mask(shared, names + "_" + usable["sample_accession"]),
        title=usable["sample_title"],
    )
    return rows[["sample", "title", "fq1", "fq2"]].sort_values(["sample", "fq1"])


def _mates(paths: str, digests: str) -> list[str]:
    """Of three files, the first holds the reads that lost their mates."""
    files = zip(paths.split(";"), (digests + ";;").split(";"), strict=False)
    return [*[with_options(f"https://{path}", md5=digest) for path, digest in files][-2:], ""][:2]


def only_listed(sheet: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    if absent := sorted(set(names) - set(sheet["sample"])):
        raise InputError(
            f"`samples`: the source has no {examples(absent)}. "
            f"{suggestion(absent[0], sheet['sample'].unique())}"
        )
    return sheet[sheet["sample"].isin(names)] if names else sheet


def _write_sheet(own: Settings, files: Paths, target: str) -> None:
    save(target, only_listed(read_runs(files["runs"], own["sample_column"]), own["samples"]))
