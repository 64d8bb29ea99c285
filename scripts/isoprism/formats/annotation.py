"""Annotation as GTF, GFF3 or genePred, in the dialects of its main providers."""

import re
from collections.abc import Generator, Iterator
from pathlib import Path
from urllib.parse import unquote

import pandas as pd

from isoprism.formats.text import numbered_lines, open_text
from isoprism.model.annotation import EXON_COLUMNS, Annotation
from isoprism.model.errors import InputError, place
from isoprism.model.results import Result
from isoprism.whole_files import writing

Exon = tuple[str, str, str, str, str, int, int]
# Patterns that start with a literal are found several times faster.
VALUE = r' +(?:"([^"]*)"|([^";\s]+))'
ATTRIBUTE = re.compile(r"; *(\w+)" + VALUE)
GENE_ATTRIBUTE = re.compile(r"; *(gene_id|gene_name|ref_gene_name|gene)" + VALUE)
TRANSCRIPT_ID = re.compile(r"transcript_id(?<!\wtranscript_id)" + VALUE)


def read_annotation(path: str | Path, result: Result) -> Annotation:
    """The content tells the format, since file names often do not."""
    source = str(path)
    rows = _rows(source)
    _, first = next(rows, (0, []))
    rows.close()
    if len(first) > 9:
        exons = _gene_pred_exons(source)
    else:
        exons = _gff3_exons(source) if _is_gff3(source) else _gtf_exons(source)
    frame = pd.DataFrame(exons, columns=EXON_COLUMNS)
    if frame.empty:
        raise InputError(f"{source}: there are no exons in this annotation.")
    frame = _one_placement(frame, result).drop_duplicates(["transcript", "start", "end"])
    return Annotation(frame.sort_values(["transcript", "start"], ignore_index=True))


def _rows(source: str) -> Generator[tuple[int, list[str]], None, None]:
    with open_text(source) as stream:
        for number, line in numbered_lines(stream, source):
            if not line.startswith(("#", "track ", "browser ")):
                if line := line.rstrip("\t "):
                    yield number, line.split("\t")
            elif line.startswith("##FASTA"):
                return


def nine_columns(source: str) -> Iterator[tuple[int, list[str]]]:
    """The numbered records of a GTF or GFF3 file."""
    for number, fields in _rows(source):
        if len(fields) != 9:
            raise InputError(
                f"{place(source, number)}: GTF and GFF3 have 9 tab-separated columns, and this "
                f"row has {len(fields)}. Is the file cut short?"
            )
        yield number, fields


def gtf_attributes(text: str, pattern: re.Pattern[str] = ATTRIBUTE) -> dict[str, str]:
    return {key: quoted or bare for key, quoted, bare in pattern.findall(f";{text}")}


def _is_gff3(source: str) -> bool:
    """Judged by an exon: some GTF files have gene lines in the other style."""
    exons = (fields[8] for _, fields in nine_columns(source) if fields[2] == "exon")
    return re.match(r"\s*\w+=", next(exons, "")) is not None


def _span(start: str, end: str, source: str, number: int) -> tuple[int, int]:
    if start.isdecimal() and end.isdecimal() and (first := int(start)) <= (last := int(end)):
        return first, last
    raise InputError(f"{place(source, number)}: {start!r} to {end!r} is not a start and end.")


def _gtf_exons(source: str) -> Iterator[Exon]:
    genes: dict[str, tuple[str, str, str]] = {}
    for number, (contig, _, kind, start, end, _, strand, _, text) in nine_columns(source):
        if kind != "exon":
            continue
        found = TRANSCRIPT_ID.search(text)
        if found is None or not (transcript := found[1] or found[2]):
            raise InputError(
                f"{place(source, number)}: the exon has no transcript_id. Is the file cut short?"
            )
        if transcript not in genes:
            attributes = gtf_attributes(text, GENE_ATTRIBUTE)
            names = (attributes.get(key) for key in ("gene_name", "ref_gene_name", "gene"))
            name = next(filter(None, names), "")
            genes[transcript] = transcript, attributes.get("gene_id") or name, name
        yield *genes[transcript], contig, strand, *_span(start, end, source, number)


def _gff3_exons(source: str) -> Iterator[Exon]:
    parents: dict[str, dict[str, str]] = {}
    exons = []
    for number, (contig, _, kind, start, end, _, strand, _, text) in nine_columns(source):
        if kind == "exon":
            if (found := re.search(r"(?:^|;) *Parent=([^;]+)", text)) is None:
                raise InputError(f"{place(source, number)}: the exon has no Parent.")
            span = _span(start, end, source, number)
            exons += [(parent, contig, strand, *span) for parent in found[1].split(",")]
        elif not kind.endswith(("CDS", "UTR", "codon")):
            attributes = dict(
                re.findall(r"(?:^|;) *(ID|Parent|Name|gene\w*|transcript_id)=([^;]*)", text)
            )
            parents[attributes.get("ID", "")] = attributes
    named = {parent: _gff3_names(parent, parents) for parent in {exon[0] for exon in exons}}
    return ((*named[parent], contig, strand, a, b) for parent, contig, strand, a, b in exons)


def _gff3_names(key: str, parents: dict[str, dict[str, str]]) -> tuple[str, str, str]:
    """Transcript, gene and symbol, without the prefixes that Ensembl and NCBI put in IDs."""
    own = parents.get(key, {})
    gene_key = own.get("Parent", key)
    gene = parents.get(gene_key, {})
    # GENCODE marks a copy on Y in the ID alone.
    copy = key.endswith("_PAR_Y")
    transcript = key if copy else own.get("transcript_id", re.sub(r"^(transcript:|rna-)", "", key))
    gene_id = gene_key if copy else gene.get("gene_id", re.sub(r"^gene[:-]", "", gene_key))
    name = gene.get("gene_name") or gene.get("Name") or own.get("gene", "")
    return unquote(transcript), unquote(gene_id), unquote(name)


def _gene_pred_exons(source: str) -> Iterator[Exon]:
    """Plain and extended genePred, with or without a bin column, and refFlat."""
    seen = set()
    for number, fields in _rows(source):
        at = next((at for at in (2, 3) if fields[at : at + 1] in (["+"], ["-"])), None)
        if at is None or len(fields) < at + 8:
            raise InputError(f"{place(source, number)}: this is no genePred row. Is it cut short?")
        transcript, contig, strand = fields[at - 2 : at + 1]
        symbol_first = at == 3 and len(fields) == 11 and not fields[0].isdecimal()
        extended = len(fields) >= at + 13
        gene = fields[at + 9] if extended else fields[0] if symbol_first else transcript
        starts, ends = (text.rstrip(",").split(",") for text in fields[at + 6 : at + 8])
        if not str(len(starts)) == str(len(ends)) == fields[at + 5]:
            raise InputError(f"{place(source, number)}: the exons do not match their count.")
        if (transcript, contig) not in seen:
            seen.add((transcript, contig))
            for start, end in zip(starts, ends, strict=True):
                before, last = _span(start, end, source, number)
                yield transcript, gene, gene, contig, strand, before + 1, last


def _one_placement(exons: pd.DataFrame, result: Result) -> pd.DataFrame:
    """RefSeq repeats a transcript on Y and on alternative contigs. Keep the primary copy."""
    key = ["transcript", "contig", "strand"]
    placements = exons[key].drop_duplicates()
    if placements["transcript"].is_unique:
        return exons
    alternative = placements["contig"].str.contains(r"^(?:chr.*_|N[TW]_)")
    placements = placements.assign(alternative=alternative).sort_values(["alternative", *key])
    first = ~placements["transcript"].duplicated().to_numpy()
    labels = pd.Index(placements["transcript"] + " on " + placements["contig"])
    result.tally("placements that are a transcript's first", labels, first)
    return exons.merge(placements[first][key], on=key)


def write_gtf(exons: pd.DataFrame, path: str | Path) -> None:
    """Exon records, from the columns of `Annotation.exons`."""
    with writing(path) as file:
        for exon in exons.itertuples():
            attributes = f'gene_id "{exon.gene}"; transcript_id "{exon.transcript}";'
            fields = exon.contig, "isoprism", "exon", exon.start, exon.end, ".", exon.strand, "."
            print(*fields, attributes, sep="\t", file=file)
