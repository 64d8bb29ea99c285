"""MAX's steps that open files: building its reference, and scanning a sample's reads."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from typing import Any

import pandas as pd

from isoprism.formats.fasta import read_fasta, read_genome
from isoprism.formats.results import read_result
from isoprism.methods.max.paralogs import with_competitors
from isoprism.methods.max.reference import build_reference, placed_calls
from isoprism.methods.max.targets import choose_genes, from_genome, from_transcripts
from isoprism.model.annotation import Annotation
from isoprism.model.identifiers import without_pipe_fields
from isoprism.model.mutations import Calls, MutantReference
from isoprism.model.results import Result
from isoprism.model.settings import Settings
from isoprism.reads.bait import PROBE, Catch


def make_reference(
    annotation: Annotation,
    calls: Calls,
    files: Mapping[str, str],
    settings: Settings,
    result: Result,
) -> MutantReference:
    """`files` has `genome` or `transcripts`. With both, the genes' sequences are the genome's."""
    placed = placed_calls(calls, annotation)
    if settings["method"] == "max_simulation":
        # The study draws on every carrier of the files, whether or not a sheet has them.
        placed["sample"] = placed["id"]
    genes = choose_genes(annotation, placed[placed["status"] == "called"], settings["genes"])
    transcripts = _transcripts(files["transcripts"]) if "transcripts" in files else {}
    stretches = (
        from_genome(genes, read_genome(files["genome"]), files["genome"], result)
        if "genome" in files
        else from_transcripts(genes, transcripts, files["transcripts"], result)
    )
    reference = build_reference(stretches, placed, calls.genotyped, settings, result)
    search = settings["find_paralogs"]
    decoys = read_fasta(settings["decoys"]) if "decoys" in settings else ()
    genome = read_genome(files["genome"]) if search and "genome" in files else ()
    return with_competitors(
        reference, annotation, genome, chain(transcripts.items() if search else (), decoys)
    )


def open_reference(record: str) -> MutantReference:
    return MutantReference(**read_result(record).tables)


def _transcripts(path: str) -> dict[str, str]:
    sequences = dict(read_fasta(path))
    return dict(
        zip(without_pipe_fields(pd.Index(list(sequences))), sequences.values(), strict=True)
    )


@contextmanager
def caught_reads(
    reference: MutantReference, libraries: Sequence[Mapping[str, Any]]
) -> Iterator[Catch]:
    """Each library has `bam`, or the lanes `fq1` and `fq2`."""
    with closing(Catch(reference.neighbourhoods(PROBE - 1))) as catch:
        for library in libraries:
            if "bam" in library:
                catch.scan_bam(library["bam"])
            else:
                catch.scan_fastq(library["fq1"], library["fq2"])
        yield catch
