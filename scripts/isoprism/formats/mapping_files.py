"""What goes to MAX's mappers and to polyester, and what comes back from them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby, repeat
from pathlib import Path

import numpy as np

from isoprism.formats.fasta import write_fasta
from isoprism.formats.text import open_text
from isoprism.model.arrays import Integers
from isoprism.model.mutations import MappedClasses, MutantReference
from isoprism.model.sequences import LETTERS, Fragments, reverse_complement
from isoprism.whole_files import writing


def write_versions(
    reference: MutantReference, path: str | Path, mutations: Iterable[str] | None = None
) -> None:
    """The wild types and the mutants (of these mutations), named v and their number."""
    isoforms, edits = reference.sequences["isoform"].to_numpy(), reference.edits
    labels = [*isoforms, *(isoforms[edits["row"]] + " " + edits["mutation"].to_numpy())]
    kept = [True] * len(isoforms) + list(
        edits["mutation"].isin(edits["mutation"] if mutations is None else set(mutations))
    )
    records = enumerate(zip(labels, reference.transcribed(), strict=True))
    write_fasta(
        path, ((f"v{number} {label}", text) for number, (label, text) in records if kept[number])
    )


def write_reads(batches: Iterable[Fragments], paths: Sequence[str | Path], paired: bool) -> None:
    """As two FASTA files. Of single reads the second is empty; of pairs, orphans are left out."""
    with ExitStack() as stack:
        files = [stack.enter_context(writing(path, "wb")) for path in paths]
        for bases, lengths in batches:
            kept = lengths.all(axis=1) if paired else lengths[:, 0] > 0
            for mate, file in enumerate(files[: 1 + paired]):
                reads = zip(LETTERS[bases[kept, mate]], lengths[kept, mate], strict=True)
                file.writelines(
                    b">r%d\n%b\n" % (at, read[:length].tobytes())
                    for at, (read, length) in enumerate(reads)
                )


def read_classes(path: str | Path, reference: MutantReference) -> MappedClasses:
    """salmon's eq_classes.txt, in which the RapMap rule writes too. It may be empty."""
    with open_text(path) as stream:
        n_names = int(stream.readline() or 0)
        stream.readline()
        numbers = np.array([int(stream.readline()[1:]) for _ in range(n_names)], np.int64)
        rows = [np.array(line.split(), np.int64) for line in stream]
    versions = np.concatenate([numbers[:0], *(numbers[row[1:-1]] for row in rows)])
    starts = np.cumsum([0, *(row[0] for row in rows)])
    return MappedClasses(
        np.array([row[-1] for row in rows], float),
        starts,
        versions,
        len(reference.sequences) + len(reference.edits),
    )


def read_polyester(
    paths: Sequence[str | Path], reference: MutantReference, read_length: int
) -> dict[int, Integers]:
    """Where the two reads of each fragment start on its version, along the plus strand.

    The reads are looked up, since the positions in their names are off by one and lack the strand.
    """
    texts, starts = [*reference.texts, *reference.mutants(reference.edits)], {}
    mates = zip(*map(_simulated_reads, paths), strict=True)
    for version, own in groupby(mates, key=lambda pair: pair[0][0]):
        places = {
            texts[version][at : at + read_length]: at
            for at in range(len(texts[version]) - read_length + 1)
        }
        places |= {reverse_complement(window): at for window, at in places.items()}
        found = np.array(
            [(places.get(pair[0][1], -1), places.get(pair[-1][1], -1)) for pair in own], np.int32
        )
        starts[version] = found[(found >= 0).all(axis=1)].astype(np.int64)
    return starts


def _simulated_reads(path: str | Path) -> Iterator[tuple[int, str]]:
    with open_text(path) as stream:
        for header, bases in zip(*repeat(stream, 2), strict=True):
            yield int(re.findall(r"^>read[0-9]+/v([0-9]+)", header)[0]), bases.strip()
