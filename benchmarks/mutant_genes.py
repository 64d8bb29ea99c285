"""The paper's three genes with their real mutations, and libraries that are mostly background."""

import gzip
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import data_folder
from isoprism.api.frames import as_settings
from isoprism.formats.annotation import read_annotation
from isoprism.formats.mutations import read_mutations
from isoprism.model.mutations import MutantReference
from isoprism.model.results import Result
from isoprism.model.sequences import LETTERS, Fragments
from isoprism.workflow.mutant_reads import make_reference

LISTS = ("mutations_by_patient.tsv", "mutations.tsv", "tcga_laml_3genes.maf")


def aml_dataset(*lists: str | Path) -> dict[str, Any]:
    folder = data_folder() / "aml_genes"
    files = {"transcripts": "transcripts.fa", "annotation": "annotation.gtf"}
    return {
        "reference": {key: str(folder / name) for key, name in files.items()},
        "mutations": [str(folder / name) for name in lists or LISTS],
    }


def reference_of(dataset: dict[str, Any], method: str = "max", **options: Any) -> MutantReference:
    result, files = Result(), dataset["reference"]
    calls = read_mutations({"": dataset["mutations"]}, None, None, result)
    annotation = read_annotation(files["annotation"], result)
    return make_reference(annotation, calls, files, as_settings(method, **options), result)


def write_fastq(batches: Iterable[Fragments], paths: Iterable[Path]) -> None:
    """With Illumina's names and four levels of quality, at gzip's usual level."""
    rng, parts = np.random.default_rng(0), list(batches)
    levels = np.frombuffer(b"F:,#", np.uint8)
    for mate, path in enumerate(paths):
        with gzip.open(path, "wb", 6) as file:
            for tile, (bases, _) in enumerate(parts):
                qualities = rng.choice(levels, bases[:, mate].shape, p=[0.9, 0.06, 0.03, 0.01])
                file.write(
                    b"".join(
                        b"@A00123:45:HXXXXDSXX:1:%d:%d:%d %d:N:0:ACGTACGT\n%b\n+\n%b\n"
                        % (
                            1101 + tile,
                            at * 7919 % 32000,
                            at,
                            mate + 1,
                            read.tobytes(),
                            own.tobytes(),
                        )
                        for at, (read, own) in enumerate(
                            zip(LETTERS[bases[:, mate]], qualities, strict=True)
                        )
                    )
                )
