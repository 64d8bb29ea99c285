"""Dry runs of every method on many samples of FASTQ files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.inputs import TUMOR_AGAINST_NORMAL
from benchmarks.measure import Measure, measured_process, scratch, snakemake_command


def planned_cohort(folder: Path, n_samples: int) -> dict[str, Any]:
    """The config of a cohort whose files are empty, since a dry run opens no reads."""
    numbers = pd.Series(range(n_samples))
    names = "S" + numbers.astype("str")
    sheet = pd.DataFrame({"sample": names, "patient": numbers // 2, "days": numbers // 2 + 1})
    sheet = sheet.assign(tissue=["tumor", "normal"] * (n_samples // 2), dead=numbers // 2 % 2)
    sheet = sheet.assign(fq1=names + "_1.fq.gz", fq2=names + "_2.fq.gz")
    sheet.to_csv(folder / "samples.csv", index=False)
    for name in (*sheet["fq1"], *sheet["fq2"], "g.fa", "g.gtf", "sets.gmt", "m.vcf", "auc.tsv"):
        (folder / name).touch()
    dataset = {"samples": "samples.csv", "reference": {"genome": "g.fa", "annotation": "g.gtf"}}
    dataset |= {"mutations": "m.vcf", "drug_response": "auc.tsv"}
    paired = {"contrast": TUMOR_AGAINST_NORMAL, "paired_by": "patient"}
    analyses = {
        "n1pas": paired | {"gene_sets": "sets.gmt", "survival": {"time": "days", "event": "dead"}},
        "mixed_model": paired,
        "splicenet": paired,
        "max": {},
        "qbglm": paired | {"gene_sets": "sets.gmt"},
        "drug_response": {"drugs": "all"},
    }
    return {
        "datasets": {"d": dataset},
        "analyses": {
            name: {"method": name, "dataset": "d"} | own for name, own in analyses.items()
        },
    }


def dry_runs() -> Iterator[Measure]:
    for n_samples, most in ((1000, 15), (10_000, 120)):
        with scratch() as folder:
            command = snakemake_command(folder, planned_cohort(folder, n_samples), "--dry-run")
            seconds, gigabytes = measured_process(command, folder)
        yield Measure(f"dry run of {n_samples:,} samples, seconds", seconds, at_most=most)
        yield Measure(f"dry run of {n_samples:,} samples, GB", gigabytes)


CHECKS = [dry_runs]
