"""A first look at a sample's fragments: what its library is like, and which ones fit badly."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from isoprism.methods.max.alignment import LONGEST_FRAGMENT, UNPLACED, Library, align
from isoprism.methods.max.duplications import Junctions
from isoprism.methods.max.seeds import Index
from isoprism.model.arrays import Floats, Integers
from isoprism.model.sequences import Fragments

LENGTHS = np.arange(LONGEST_FRAGMENT + 1)
# The assumed law counts as this many fragments, and odd lengths get this share.
PRIOR_FRAGMENTS, ODD_LENGTHS = 2, 1e-3
LEAST_ERROR_RATE = 5e-4
LEAST_ANTISENSE = 5e-3


def normal_lengths(mean: float, sd: float) -> Floats:
    density = np.exp(-(((LENGTHS - mean) / sd) ** 2) / 2) * (LENGTHS > 0)
    return density / density.sum()


def survey(
    index: Index, batches: Iterable[Fragments], assumed: Mapping[str, float]
) -> tuple[Library, Junctions, dict[str, float]]:
    """Against the wild types alone. `assumed` is the mean and sd of unpaired fragments."""
    flat, junctions = Library(0.01, 0.5, np.full(len(LENGTHS), 1 / len(LENGTHS))), Junctions()
    spans, sizes = np.zeros((2, len(LENGTHS)))
    totals = pd.Series(0, ["fragments", "paired", "sense", "bases", "mismatches"])
    for batch in batches:
        best = align(index, batch, flat).best
        poor = best[:, 0] > 3
        junctions.add(index, Fragments(batch.bases[poor], batch.lengths[poor]))
        placed = best[:, 0] < UNPLACED
        best, lengths = best[placed], batch.lengths[placed]
        spans += np.bincount(best[best[:, 1] > 0, 1], minlength=len(LENGTHS))
        sizes += np.bincount(lengths[lengths > 0], minlength=len(LENGTHS))
        totals += [
            len(best),
            lengths.all(axis=1).sum(),
            best[:, 2].sum(),
            lengths.sum(),
            best[:, 0].sum(),
        ]
    library = Library(
        max((totals["mismatches"] + 3) / (totals["bases"] + 1000), LEAST_ERROR_RATE),
        float(
            np.clip(
                (totals["sense"] + 1) / (totals["fragments"] + 2),
                LEAST_ANTISENSE,
                1 - LEAST_ANTISENSE,
            )
        ),
        _smoothed(spans, normal_lengths(assumed["mean"], assumed["sd"])),
    )
    law = (
        spans / spans.sum() if spans.sum() >= 20 else normal_lengths(assumed["mean"], assumed["sd"])
    )
    facts = {
        "paired": bool(2 * totals["paired"] > totals["fragments"]),
        "read_length": int(sizes.argmax()),
        "fragment_mean": float(law @ LENGTHS),
        "fragment_sd": float(np.sqrt(law @ (LENGTHS - law @ LENGTHS) ** 2)),
        "error_rate": library.error_rate,
        "sense_share": library.sense,
    }
    return library, junctions, facts


def _smoothed(counts: Floats, prior: Floats) -> Floats:
    """A kernel density, with Silverman's width."""
    law = PRIOR_FRAGMENTS * prior
    if (total := counts.sum()) > 1:
        sd = np.sqrt(counts @ (LENGTHS - counts @ LENGTHS / total) ** 2 / total)
        bell = np.exp(-((np.arange(-200, 201) / max(sd * total**-0.2, 3)) ** 2) / 2)
        law += np.convolve(counts, bell / bell.sum(), "same")
    return (1 - ODD_LENGTHS) * law / law.sum() + ODD_LENGTHS / len(law)


def effective_lengths(lengths: Integers, law: Floats) -> Floats:
    """The mean number of places for a fragment on sequences of these lengths."""
    places = np.cumsum(np.cumsum(law))
    within = np.clip(lengths, 0, len(law) - 1)
    return np.maximum(places[within] + np.maximum(lengths - within, 0), 1)
