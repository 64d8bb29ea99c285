"""Writes fimo.json: the hits of FIMO's own code (pymemesuite 0.1.0a4) on made-up motifs."""

import json
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from pymemesuite.common import Array, Background, MotifFile, Sequence
from pymemesuite.fimo import FIMO

from isoprism.formats.motifs import write_motifs
from isoprism.model.motifs import Motif

NRDB = [0.281774, 0.222020, 0.228876, 0.267330]
rng = np.random.default_rng(1)
matrices = [rng.dirichlet([0.3] * 4, width).round(4) for width in (4, 6, 7, 7, 7, 8, 8, 9, 13, 18)]
sites = [1, 20, 1, 20, 5, 1, 20, 100, 20, 2]
motifs = [
    Motif(str(at), "", own / own.sum(axis=1)[:, None], sites[at]) for at, own in enumerate(matrices)
]
texts = [
    "".join(rng.choice(list("ACGTN"), size, p=[0.28, 0.2, 0.22, 0.29, 0.01]))
    for size in rng.integers(3, 600, 80)
]
hits = {}
with tempfile.TemporaryDirectory() as folder:
    # pymemesuite always draws its pseudocounts from NRDB's frequencies, FIMO's default. So for
    # another background they are added here.
    for name, shares in {"uniform": [0.25] * 4, "nrdb": NRDB}.items():
        mixed = [
            own._replace(frequencies=(own.frequencies * own.sites + 0.025) / (own.sites + 0.1))
            for own in motifs
        ]
        write_motifs(motifs if name == "nrdb" else mixed, Path(folder, "m.meme"))
        found = Counter()
        # pymemesuite skips the last window of a sequence.
        sequences = [Sequence(text + "N", name=str(at).encode()) for at, text in enumerate(texts)]
        with MotifFile(str(Path(folder, "m.meme")), pseudocount=0.1 * (name == "nrdb")) as file:
            for number, motif in enumerate(file):
                background = Background(motif.alphabet, Array(shares))
                pattern = FIMO(both_strands=False, threshold=6.7e-4).score_motif(
                    motif, sequences, background
                )
                found.update(
                    (int(hit.source.accession), number) for hit in pattern.matched_elements
                )
        hits[name] = {
            "background": shares,
            "hits": sorted([*key, count] for key, count in found.items()),
        }
content = {
    "matrices": [own.tolist() for own in matrices],
    "sites": sites,
    "sequences": texts,
    "runs": hits,
}
Path("fimo.json").write_text(json.dumps(content))
