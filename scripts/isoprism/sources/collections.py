"""Gene sets, motifs and a KEGG pathway's edges, by short name."""

import re
import shutil
from functools import partial
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from isoprism.formats.ontology import read_go_sets
from isoprism.model.errors import InputError
from isoprism.sources.addresses import KEGG, with_options
from isoprism.sources.offers import Part, Paths, save
from isoprism.sources.streams import open_member, read_text_table

REACTOME = "https://reactome.org/download/current/ReactomePathways.gmt.zip"
MEME = "https://meme-suite.org/meme/meme-software/Databases/motifs/motif_databases.12.25.tgz"
GO = {
    "gene_sets": "https://current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz",
    "ontology": "https://purl.obolibrary.org/obo/go/go-basic.obo",
}
KEGG_GENES = with_options(f"{KEGG}/list/hsa", name="kegg_genes.tsv")
KEGG_SETS = {
    "genes": KEGG_GENES,
    "names": with_options(f"{KEGG}/list/pathway/hsa", name="kegg_pathways.tsv"),
    "members": with_options(f"{KEGG}/link/pathway/hsa", name="kegg_members.tsv"),
}


def collection(key: str, name: str) -> tuple[str, Part] | None:
    """The file that a short name stands for under this key of an analysis, and how to make it."""
    match key, name.lower():
        case "gene_sets", "reactome":
            return "reactome.gmt", Part(
                {"archive": REACTOME}, partial(_copy_member, "/ReactomePathways.gmt")
            )
        case "gene_sets", "kegg":
            return "kegg.tsv", Part(KEGG_SETS, _write_kegg_sets)
        case "gene_sets", "go":
            return "go.tsv", Part(GO, _write_go_sets)
        case "motifs", "cisbp_rna":
            return "cisbp_rna.meme", Part(
                {"archive": MEME}, partial(_copy_member, "/CISBP-RNA/Homo_sapiens.meme")
            )
        case "known_edges", pathway if re.fullmatch(r"hsa[0-9]{5}", pathway):
            urls = {
                "genes": KEGG_GENES,
                "map": with_options(f"{KEGG}/get/{pathway}/kgml", name=f"{pathway}.xml"),
            }
            return f"{pathway}.sif", Part(urls, _write_kegg_edges)
    return None


def _copy_member(ending: str, files: Paths, target: str) -> None:
    with open_member(files["archive"], ending) as stream, Path(target).open("wb") as file:
        shutil.copyfileobj(stream, file)


def _write_go_sets(files: Paths, target: str) -> None:
    sets = read_go_sets(files["ontology"], files["gene_sets"], "biological_process")
    members = sets.members[["set", "gene"]]
    save(target, members.assign(description=members["set"].map(sets.descriptions)))


def _kegg_symbols(path: str) -> pd.Series:
    """A gene without a symbol has only a description, and so no semicolon."""
    rows = read_text_table(path, [0, 1], header=None, quoting=3).set_index(0)
    return rows.iloc[:, -1].str.extract(r"^([^\s,;]+)(?:,[^;]*)?;")[0].dropna()


def _write_kegg_sets(files: Paths, target: str) -> None:
    names, links = (
        read_text_table(files[key], [0, 1], header=None, quoting=3) for key in ("names", "members")
    )
    titles = (
        names[1]
        .str.removesuffix(" - Homo sapiens (human)")
        .set_axis(names[0].str.removeprefix("path:"))
    )
    genes, sets = (
        (links[0], links[1]) if links[0].iloc[0].startswith("hsa:") else (links[1], links[0])
    )
    rows = pd.DataFrame(
        {"set": sets.str.removeprefix("path:"), "gene": genes.map(_kegg_symbols(files["genes"]))}
    ).dropna()
    if rows.empty:
        raise InputError(f"{files['members']}: none of its genes has a symbol in {files['genes']}.")
    save(target, rows.assign(description=rows["set"].map(titles)))


def _write_kegg_edges(files: Paths, target: str) -> None:
    """A relation joins every gene of one box, or group of boxes, to every gene of the other."""
    try:
        pathway, symbols = ElementTree.parse(files["map"]), _kegg_symbols(files["genes"])
    except ElementTree.ParseError as error:
        raise InputError(f"{files['map']}: this is no KGML ({error}).") from None
    genes = {
        box.get("id"): list(symbols.filter(box.get("name", "").split()))
        for box in pathway.iter("entry")
    }
    for box in pathway.iter("entry"):
        genes[box.get("id")] += [
            gene for part in box.iter("component") for gene in genes[part.get("id")]
        ]
    edges = {
        tuple(sorted(pair))
        for relation in pathway.iter("relation")
        for pair in product(genes[relation.get("entry1")], genes[relation.get("entry2")])
        if pair[0] != pair[1]
    }
    if not edges:
        raise InputError(f"{files['map']}: the pathway has no relation between two genes.")
    with Path(target).open("w", encoding="utf-8") as file:
        file.writelines(f"{first}\tkegg\t{second}\n" for first, second in sorted(edges))
