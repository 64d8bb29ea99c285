"""Reads with errors from given sequences, in the manner of polyester's uniform model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from isoprism.model.sequences import UNKNOWN, Fragments, encode

BATCH = 20_000


class Protocol(NamedTuple):
    """`sense` is the share of fragments whose first read has the sequence as given."""

    read_length: int = 100
    fragment_mean: float = 250
    fragment_sd: float = 25
    error_rate: float = 0.003
    paired: bool = True
    sense: float = 0.5


def simulate_fragments(
    sequences: Sequence[str], counts: Sequence[int], protocol: Protocol, rng: np.random.Generator
) -> Iterator[Fragments]:
    """Exactly `counts` fragments of each sequence that is as long as a read, in random order."""
    size, lengths = protocol.read_length, np.array(list(map(len, sequences)))
    windows = np.lib.stride_tricks.sliding_window_view(
        encode("".join(sequences) + "N" * size), size
    )
    sources = rng.permutation(
        np.repeat(np.arange(len(sequences)), np.asarray(counts) * (lengths >= size))
    )
    for first in range(0, len(sources), BATCH):
        own = sources[first : first + BATCH]
        spans = (
            rng.normal(protocol.fragment_mean, protocol.fragment_sd, len(own))
            .round()
            .astype(int)
            .clip(size, lengths[own])
        )
        starts = (np.cumsum(lengths) - lengths)[own] + rng.integers(lengths[own] - spans + 1)
        bases = np.stack(
            [windows[starts], np.minimum(3 - windows[starts + spans - size, ::-1], UNKNOWN)], axis=1
        )
        turned = rng.random(len(own)) >= protocol.sense
        bases[turned] = bases[turned, ::-1]
        wrong = rng.integers(bases.size, size=rng.binomial(bases.size, protocol.error_rate))
        bases.flat[wrong] = (bases.flat[wrong] + rng.integers(1, 4, len(wrong))) % 4
        yield Fragments(bases, np.tile([size, size * protocol.paired], (len(own), 1)))
