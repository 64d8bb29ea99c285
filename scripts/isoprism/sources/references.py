"""Genomes, annotations and transcripts by short name."""

import re

from isoprism.sources.addresses import with_options

GENCODE = "https://ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human"
ENSEMBL = "https://ftp.ensembl.org/pub"
UCSC = "https://hgdownload.soe.ucsc.edu/goldenPath"
NAMES = (
    "gencode_v19, gencode_v22 and later, ensembl_grch37, ensembl_76 and later, refgene_hg19 and "
    "refgene_hg38"
)
MD5 = {
    "gencode.v23.annotation.gtf.gz": "4c06cb6f2eb5d4e1e161f895be32c33b",
    "gencode.v23.transcripts.fa.gz": "98ba7a199a2bc9b0a707d9567edb4aec",
}


def reference_urls(name: str) -> dict[str, str]:
    """By key of `reference`. Empty if this is no short name."""
    kind, _, release = name.lower().partition("_")
    number = int(found[1]) if (found := re.fullmatch(r"v?([0-9]{2,3})", release)) else 0
    if kind == "gencode" and (number == 19 or number >= 22):
        return _gencode(number)
    if kind == "ensembl" and release == "grch37":
        return _ensembl(f"{ENSEMBL}/grch37", "GRCh37", 87)
    if kind == "ensembl" and number >= 76:
        return _ensembl(ENSEMBL, "GRCh38", number)
    if kind == "refgene" and release in ("hg19", "hg38"):
        folder = f"{UCSC}/{release}/bigZips"
        return {
            "genome": f"{folder}/{release}.fa.gz",
            "annotation": f"{folder}/genes/{release}.refGene.gtf.gz",
        }
    return {}


def _gencode(release: int) -> dict[str, str]:
    files = {
        "genome": "GRCh37.p13.genome.fa.gz"
        if release == 19
        else "GRCh38.primary_assembly.genome.fa.gz",
        "annotation": f"gencode.v{release}.annotation.gtf.gz",
    }
    # Release 19 has only its protein-coding transcripts in one file.
    files |= {"transcripts": f"gencode.v{release}.transcripts.fa.gz"} if release > 19 else {}
    return {
        key: with_options(f"{GENCODE}/release_{release}/{file}", md5=MD5.get(file, ""))
        for key, file in files.items()
    }


def _ensembl(root: str, assembly: str, release: int) -> dict[str, str]:
    folder, stem = f"{root}/release-{release}", f"Homo_sapiens.{assembly}"
    return {
        "genome": f"{folder}/fasta/homo_sapiens/dna/{stem}.dna.primary_assembly.fa.gz",
        "annotation": f"{folder}/gtf/homo_sapiens/{stem}.{release}.gtf.gz",
    }
