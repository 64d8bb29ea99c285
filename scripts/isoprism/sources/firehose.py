"""A TCGA cohort from the Broad's Firehose run of 28 January 2016."""

from functools import partial
from pathlib import Path

import pandas as pd

from isoprism.model.errors import InputError
from isoprism.model.settings import Settings
from isoprism.sources.addresses import with_options
from isoprism.sources.barcodes import barcode_sheet, with_follow_up
from isoprism.sources.offers import SHEET, Offer, Part, Paths, read_sheet, save
from isoprism.sources.references import UCSC
from isoprism.sources.streams import (
    cells_of,
    copy_columns,
    open_member,
    positions,
    read_text_table,
    text_table,
)

RUN = "https://gdac.broadinstitute.org/runs/stddata__2016_01_28/data"
MATRIX, GENE_MAP = ".data.txt", "gene_map.tsv"
# Each table's archive, its measure there, and the unit. An exon's raw count is of bases, not reads.
TABLES = {
    "isoforms": ("RSEM_isoforms_normalized", "normalized_count", "normalized_counts"),
    "genes": ("RSEM_genes", "raw_count", "counts"),
    "exons": ("exon_quantification", "RPKM", "fpkm"),
    "junctions": ("junction_quantification", "raw_counts", ""),
}
OTHER_ISOFORMS = {
    "counts": ("RSEM_isoforms", "raw_count", "counts"),
    "tpm": ("RSEM_isoforms", "scaled_estimate", "tpm"),
}
CLINICAL = {"years_to_birth": "age", "gender": "sex", "pathologic_stage": "stage"}


def offer(own: Settings, folder: str) -> Offer:
    chosen = {table: TABLES[table] for table in own["tables"]}
    if "isoforms" in chosen:
        chosen["isoforms"] = OTHER_ISOFORMS.get(own["unit"], TABLES["isoforms"])
    urls = {table: _matrix_url(own, kind) for table, (kind, *_) in chosen.items()}
    clinical = _archive_url(own["cohort"], "Clinical_Pick_Tier1.Level_4")
    found = Offer(
        {
            SHEET: Part(urls | {"clinical": clinical}, _write_sheet),
            GENE_MAP: Part({"genes": _matrix_url(own, "RSEM_genes")}, _write_gene_map),
        }
    )
    for table, (_, measure, unit) in chosen.items():
        if table == "junctions":
            found.parts["junctions"] = Part({"matrix": urls[table]}, _write_junctions, (SHEET,))
            found.keys["events"] = {"star": f"{folder}/junctions/{{sample}}.SJ.out.tab"}
        else:
            found.parts[f"{table}.tsv"] = Part(
                {"matrix": urls[table]}, partial(_write_matrix, measure), (SHEET,)
            )
            found.keys[table] = {"table": f"{folder}/{table}.tsv", "unit": unit}
    if "isoforms" in chosen:
        found.keys["isoforms"]["gene_map"] = f"{folder}/{GENE_MAP}"
    if chosen.keys() & {"exons", "junctions"}:
        models = {"models": f"{UCSC}/hg19/database/knownGeneOld5.txt.gz"}
        found.parts["annotation.refFlat"] = Part(models, _write_annotation, (GENE_MAP,))
        found.keys["reference"] = {"annotation": f"{folder}/annotation.refFlat"}
    return found


def _archive_url(cohort: str, name: str) -> str:
    file = f"gdac.broadinstitute.org_{cohort}.{name}.2016012800.0.0.tar.gz"
    return with_options(f"{RUN}/{cohort}/20160128/{file}", md5="beside")


def _matrix_url(own: Settings, kind: str) -> str:
    name = f"Merge_rnaseqv2__{own['platform']}_rnaseqv2__unc_edu__Level_3__{kind}__data.Level_3"
    return _archive_url(own["cohort"], name)


def _barcodes(archive: str) -> set[str]:
    with open_member(archive, MATRIX) as stream:
        return set(cells_of(stream.readline())[1:])


def _write_sheet(files: Paths, target: str) -> None:
    archives = [path for key, path in files.items() if key != "clinical"]
    sheet = barcode_sheet(set.intersection(*map(_barcodes, archives)))
    if sheet.empty:
        raise InputError(f"{archives[0]}: its first row has no TCGA barcode that all tables share.")
    with open_member(files["clinical"], ".clin.merged.picked.txt") as stream:
        patients = text_table(stream, files["clinical"], index_col=0).T.rename(index=str.upper)
    timing = ["vital_status", "days_to_death", "days_to_last_followup"]
    positions(list(patients.columns), timing, files["clinical"])
    dead, death, last_seen = (patients[name] for name in timing)
    sheet = with_follow_up(sheet, "os", death.where(dead == "1", last_seen), dead)
    traits = patients.filter(list(CLINICAL)).rename(columns=CLINICAL).replace("NA", "")
    save(target, sheet.join(traits, on="patient"))


def _write_matrix(measure: str, files: Paths, target: str) -> None:
    sheet, source = read_sheet(files), files["matrix"]
    with open_member(source, MATRIX) as stream:
        header = list(zip(cells_of(stream.readline()), cells_of(stream.readline()), strict=False))
        found = positions(header, [(aliquot, measure) for aliquot in sheet["aliquot"]], source)
        columns = {"id": 0, **dict(zip(sheet["sample"], found, strict=True))}
        copy_columns(iter(stream), columns, len(header), source, target)
    if header[0][1] == "gene_id":
        genes = read_text_table(target)
        save(target, genes.assign(id=_gene_names(genes["id"])))
    if measure == "scaled_estimate":
        save(target, (pd.read_csv(target, sep="\t", index_col=0) * 1e6).reset_index())


def _gene_names(ids: pd.Series) -> pd.Series:
    """From `A1BG|1`. A gene with no symbol, or with another's, goes by its Entrez number."""
    symbols, numbers = (ids.str.partition("|")[at] for at in (0, 2))
    return symbols.mask((symbols == "?") | symbols.duplicated(), "LOC" + numbers)


def _write_gene_map(files: Paths, target: str) -> None:
    with open_member(files["genes"], MATRIX) as stream:
        stream.readline()
        (at,) = positions(cells_of(stream.readline()), ["transcript_id"], files["genes"])
        listed = [
            line.decode().rstrip().split("\t", at + 1)[: at + 1 : at]
            for line in stream
            if line.strip()
        ]
    genes = pd.DataFrame(listed, columns=["gene", "isoform"])
    rows = genes.assign(
        gene=_gene_names(genes["gene"]), isoform=genes["isoform"].str.split(",")
    ).explode("isoform")
    rows = rows.drop_duplicates().drop_duplicates("isoform", keep=False)
    save(target, rows[["isoform", "gene"]].assign(gene_name=rows["gene"]))


def _write_annotation(files: Paths, target: str) -> None:
    """UCSC's exons under Firehose's ids, which may differ in their versions."""
    models = read_text_table(files["models"], range(10), header=None).iloc[:, :10]
    ours = read_text_table(files["gene_map"]).set_index("isoform", drop=False)
    by_stem = ours["isoform"].rename(lambda name: name.partition(".")[0])
    stems = models[0].str.partition(".")[0]
    alike = stems.map(by_stem[~by_stem.index.duplicated(keep=False)]).mask(
        stems.duplicated(keep=False)
    )
    models[0] = models[0].where(models[0].isin(ours.index), alike)
    if (models := models.dropna()).empty:
        raise InputError(f"{files['models']}: it has none of the cohort's isoforms.")
    models.insert(0, "gene", models[0].map(ours["gene"]))
    models.to_csv(target, sep="\t", header=False, index=False)


def _write_junctions(files: Paths, target: str) -> None:
    """A file per sample in STAR's layout, which names an intron by its own first and last base."""
    Path(target).mkdir()
    _write_matrix(TABLES["junctions"][1], files, whole := f"{target}/all.tsv")
    counts = pd.read_csv(whole, sep="\t", index_col=0)
    Path(whole).unlink()
    ends = counts.index.str.extract(r"^(\w+):(\d+):[+-],\w+:(\d+):[+-]$")
    if ends.isna().any(axis=None):
        raise InputError(
            f"{files['matrix']}: a junction is not written like chr1:12227:+,chr1:12595:+."
        )
    places = (
        ends[0]
        + "\t"
        + (ends[1].astype(int) + 1).astype("str")
        + "\t"
        + (ends[2].astype(int) - 1).astype("str")
    )
    for sample, reads in counts.items():
        lines = (
            f"{place}\t0\t0\t0\t{count:.0f}\t0\t0\n"
            for place, count in zip(places.tolist(), reads.tolist(), strict=True)
            if count
        )
        Path(target, f"{sample}.SJ.out.tab").write_text("".join(lines))
