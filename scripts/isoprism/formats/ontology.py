"""The Gene Ontology's terms as gene sets, from its OBO file and a GAF file of annotations."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import pandas as pd

from isoprism.formats.text import numbered_lines, open_text
from isoprism.model.errors import InputError, place
from isoprism.model.gene_sets import GeneSets

# Those that Bioconductor's annotation packages follow, and so clusterProfiler.
RELATIONS = ("part_of", "regulates", "positively_regulates", "negatively_regulates")
Term = dict[str, list[str]]


def read_go_sets(obo: str, gaf: str, namespace: str) -> GeneSets:
    """A term has the genes of all terms below it. Annotations qualified by NOT are left out."""
    terms = {
        term["id"][0]: term
        for term in _terms(obo)
        if term["namespace"] == [namespace] and term["id"] and term["is_obsolete"] != ["true"]
    }
    if not terms:
        raise InputError(f"{obo}: this is not OBO with terms of the namespace {namespace}.")
    current = {other: name for name, term in terms.items() for other in (name, *term["alt_id"])}
    genes, children = defaultdict[str, set[str]](set), defaultdict(list)
    with open_text(gaf) as stream:
        for number, line in numbered_lines(stream, gaf):
            if line.strip() and not line.startswith("!"):
                if len(fields := line.split("\t")) < 9:
                    raise InputError(
                        f"{place(gaf, number)}: this is not GAF, which `ontology` needs as "
                        "`gene_sets`."
                    )
                if fields[4] in current and "NOT" not in fields[3].split("|"):
                    genes[current[fields[4]]].add(fields[2])
    for name, term in terms.items():
        related = (text.split() for text in term["relationship"])
        parents = [words[1] for words in related if len(words) > 1 and words[0] in RELATIONS]
        for parent in [text.split()[0] for text in term["is_a"]] + parents:
            children[parent].append(name)
    try:
        for name in TopologicalSorter(children).static_order():
            genes[name] = genes[name].union(*(genes[child] for child in children.get(name, ())))
    except CycleError:
        raise InputError(
            f"{obo}: its terms form a cycle. Use go-basic.obo, which has none."
        ) from None
    rows = [(name, gene, "".join(terms[name]["name"])) for name in terms for gene in genes[name]]
    return GeneSets.of(
        pd.DataFrame(rows, columns=["set", "gene", "description"]), f"{gaf} with {obo}"
    )


def _terms(path: str) -> list[Term]:
    terms, term = list[Term](), defaultdict[str, list[str]](list)
    with open_text(path) as stream:
        for _, line in numbered_lines(stream, path):
            key, _, value = line.strip().partition(": ")
            if key.startswith("["):
                term = defaultdict(list)
                if key == "[Term]":
                    terms.append(term)
            elif value:
                term[key].append(value)
    return terms
