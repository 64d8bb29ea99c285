"""The outside programs, and how to get a missing one."""

import shutil
from collections.abc import Iterable, Iterator
from importlib.util import find_spec

# Debian's package, and bioconda's.
PACKAGES = {
    "salmon": ("salmon", "salmon"),
    "STAR": ("rna-star", "star"),
    "featureCounts": ("subread", "subread"),
    "fastp": ("fastp", "fastp"),
    "samtools": ("samtools", "samtools"),
    "fimo": (None, "meme"),
    "rapmap": ("rapmap", "rapmap"),
    "bowtie2": ("bowtie2", "bowtie2"),
    "rsem-calculate-expression": ("rsem", "rsem"),
}


def missing_programs(programs: Iterable[str]) -> Iterator[str]:
    for program in sorted(programs):
        if program == "rpy2":
            if find_spec(program) is None:
                yield (
                    "`design_matrix: polyester` needs R with polyester, and Python's rpy2 3.5. Run "
                    "with `--sdm conda`, or install them."
                )
        elif shutil.which(program) is None:
            debian, bioconda = PACKAGES[program]
            from_debian = f"`apt install {debian}`, or " if debian else ""
            yield (
                f"{program} is not on PATH. Run with `--sdm conda`, or install it: "
                f"{from_debian}bioconda's `{bioconda}`."
            )
