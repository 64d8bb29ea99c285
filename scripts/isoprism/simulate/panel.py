"""A panel of cell lines whose response to one drug follows planted splicing and expression."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from isoprism.model.motifs import Motif
from isoprism.model.sequences import encode, reverse_complement
from isoprism.simulate.reads import SimulatedGenome

PLANTED_WORD = "TGCATGC"
LINEAGES = ("blood", "lung", "skin")


@dataclass(frozen=True)
class SimulatedPanel:
    """Tables as a user would bring them. `truth` says which genes were changed, and how."""

    sequence: str
    motifs: list[Motif]
    samples: pd.DataFrame
    events: pd.DataFrame
    genes: pd.DataFrame
    gene_sets: pd.DataFrame
    drug_response: pd.DataFrame
    truth: pd.DataFrame


def simulate_panel(
    genome: SimulatedGenome, events: pd.DataFrame, lines: int, seed: int
) -> SimulatedPanel:
    """`events` are the genome's, one for each gene.

    Resistance has a part that splicing shows and a part that expression shows, and blood lines are
    more sensitive. Exons that resistant lines include have the first motif just downstream.
    """
    rng, events = np.random.default_rng([seed, 2]), events.sort_values("gene", ignore_index=True)
    names = pd.Index([f"L{number + 1:03d}" for number in range(lines)])
    lineage = np.resize(LINEAGES, lines)
    size = len(events)
    skipped = rng.permutation(np.flatnonzero(events["type"] == "SE"))
    spliced, expressed = np.zeros((2, size))
    spliced[skipped[: len(skipped) // 4]] = np.resize([1, 1, -1], len(skipped) // 4)
    expressed[1 :: max(size // 25, 2)] = 1
    # What belongs to the genes is drawn first, so that panels of one seed share it.
    usual_psi, usual_level = rng.uniform(0.15, 0.85, (size, 1)), rng.normal(6, 1, (size, 1))
    rng = np.random.default_rng([seed, 3, lines])
    by_splicing, by_expression = rng.normal(size=(2, lines))
    logits = logit(usual_psi) + spliced[:, None] * by_splicing + rng.normal(0, 0.5, (size, lines))
    depth = rng.poisson(rng.lognormal(4.8, 0.6, (size, 1)) * rng.lognormal(0, 0.5, lines))
    inclusion = rng.binomial(depth, expit(logits))
    level = (
        usual_level + 1.3 * expressed[:, None] * by_expression + rng.normal(0, 0.5, (size, lines))
    )
    auc = rng.normal(11, np.array([[0.6], [2], [2]]), (3, lines))
    auc[0] += 1.5 * by_splicing + by_expression - 1.5 * (lineage == "blood")
    genes = events["gene"].to_numpy()
    sets = {"planted_set": genes[spliced != 0]} | {
        f"random_{at:02d}": rng.choice(genes, min(40, size), False) for at in range(1, 30)
    }
    words = [PLANTED_WORD, *("".join(rng.choice(list("ACGT"), 7)) for _ in range(11))]
    reads = {"inclusion": inclusion.ravel(), "exclusion": (depth - inclusion).ravel()}
    return SimulatedPanel(
        _with_motif(genome.sequence, events[spliced > 0], rng),
        [
            Motif(
                f"M{at:02d}_{word}",
                genes[(1 + at) % size],
                0.01 + 0.96 * np.eye(4)[encode(word)],
                20,
            )
            for at, word in enumerate(words)
        ],
        pd.DataFrame({"sample": names, "lineage": lineage}),
        pd.DataFrame(
            {"event": events["event"].repeat(lines).array, "sample": np.tile(names, size), **reads}
        ),
        pd.DataFrame(rng.poisson(np.exp(level)), pd.Index(genes, name="gene"), names).reset_index(),
        pd.DataFrame(
            [(name, gene) for name, own in sets.items() for gene in own], columns=["set", "gene"]
        ),
        pd.DataFrame(
            auc.T.round(2), names.rename("sample"), ["planted_drug", "inert_1", "inert_2"]
        ).reset_index(),
        events[["gene", "event"]].assign(
            inclusion=spliced.astype(int), expression=expressed.astype(int)
        ),
    )


def _with_motif(sequence: str, events: pd.DataFrame, rng: np.random.Generator) -> str:
    bases = list(sequence)
    for strand, start, end in events[["strand", "inclusion_1_to", "inclusion_2_from"]].to_numpy():
        gap = rng.integers(20, 200)
        at, word = (
            (end + gap, PLANTED_WORD)
            if strand == "+"
            else (start - gap, reverse_complement(PLANTED_WORD))
        )
        bases[at : at + len(word)] = word
    return "".join(bases)
