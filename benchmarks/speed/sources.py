"""Public tables at their real sizes, from a local mirror to a dataset."""

import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from isal import igzip

from benchmarks.measure import Measure, scratch, through_snakemake
from isoprism.sources.addresses import split_options
from isoprism.sources.toil import CDR, ENDPOINTS
from isoprism.workflow.public import parts_of
from isoprism.workflow.schema import checked


def rows(ids: Iterable[str], n_samples: int) -> Iterator[bytes]:
    """Skewed values with zeros. Rows repeat, but further apart than gzip can see."""
    rng = np.random.default_rng(0)
    values = rng.gamma(0.4, 8, (200, n_samples)).clip(0, 20) * (rng.random((200, n_samples)) < 0.7)
    lines = ["".join(f"\t{value:.4f}" for value in row) + "\n" for row in values]
    return (f"{name}{lines[at % 200]}".encode() for at, name in enumerate(ids))


def header(first: str, cells: Iterable[str]) -> bytes:
    return ("\t".join([first, *cells]) + "\n").encode()


def write_archive(path: Path, member: str, lines: Iterable[bytes]) -> str:
    with (plain := path.with_suffix(".txt")).open("wb") as file:
        file.writelines(lines)
    with igzip.open(path, "wb") as packed, tarfile.open(fileobj=packed, mode="w|") as archive:
        archive.add(plain, f"folder/{member}")
    return str(path)


def mirrored(dataset: dict, copies: dict[str, str]) -> dict:
    """`copies` has a local file for each key of the source's downloads."""
    parts = parts_of("d", checked(dataset, "dataset", "")["source"]).values()
    mirrors = {
        split_options(url)[0]: copies[key] for part in parts for key, url in part.urls.items()
    }
    return {"datasets": {"d": dataset}, "downloads": {"mirrors": mirrors}}


def firehose_config(folder: Path, n_samples: int) -> dict:
    barcodes = [f"TCGA-AA-{at:04}-01A-11R-0001-07" for at in range(n_samples)]
    ids = [f"uc{at:06}.1" for at in range(73_599)]
    top = header("Hybridization REF", barcodes)
    genes = [top, header("gene_id", ["transcript_id"] * n_samples)]
    genes += (
        header(f"G{at}|{at}", [",".join(ids[at::20_531])] * n_samples) for at in range(20_531)
    )
    clinical = [header("Hybridization REF", ["tcga-aa-0001"])]
    clinical += (
        header(name, ["1"]) for name in ("vital_status", "days_to_death", "days_to_last_followup")
    )
    isoforms = [top, header("isoform_id", ["normalized_count"] * n_samples), *rows(ids, n_samples)]
    matrix = write_archive(folder / "i.tar.gz", "i.data.txt", isoforms)
    copies = {
        "isoforms": matrix,
        "matrix": matrix,
        "genes": write_archive(folder / "g.tar.gz", "g.data.txt", genes),
        "clinical": write_archive(folder / "c.tar.gz", "c.clin.merged.picked.txt", clinical),
    }
    return mirrored({"source": {"firehose": "LUSC"}}, copies)


def firehose_isoforms() -> Iterator[Measure]:
    with scratch() as folder:
        seconds, memory = through_snakemake(folder, firehose_config(folder, 600))
    yield Measure("Firehose, 73,599 x 600: seconds", seconds, at_most=30)
    yield Measure("Firehose, 73,599 x 600: GB", memory, at_most=2)


def toil_cohort(n_isoforms: int = 20_000) -> Iterator[Measure]:
    """The same 550 samples, from a table of only those and from one of all TCGA's."""
    memory = {}
    for width in (550, 10_535):
        barcodes = [f"TCGA-{at // 10_000:02}-{at % 10_000:04}-01" for at in range(width)]
        columns = [name + end for name in ENDPOINTS for end in ("", ".time")]
        with scratch() as folder:
            with igzip.open(folder / "t.gz", "wb", 1) as file:
                file.write(header("sample", barcodes))
                file.writelines(rows((f"T{at}" for at in range(n_isoforms)), width))
            cdr = [header("sample", ["cancer type abbreviation", *columns])]
            cdr += [
                header(name, ["LUSC", *"1" * len(columns)])
                for name in barcodes[:: width // 550][:550]
            ]
            (folder / Path(CDR).name).write_bytes(b"".join(cdr))
            (folder / "a.gtf").write_text(
                "".join(
                    f'1\t.\texon\t1\t9\t.\t+\t.\tgene_id "G{at // 3}"; transcript_id "T{at}";\n'
                    for at in range(n_isoforms)
                )
            )
            copies = {"matrix": str(folder / "t.gz"), "cdr": str(folder / Path(CDR).name)}
            dataset = {"source": {"toil": "LUSC"}, "reference": {"annotation": "a.gtf"}}
            seconds, memory[width] = through_snakemake(folder, mirrored(dataset, copies))
        yield Measure(f"Toil, 550 of {width:,} samples, {n_isoforms:,} isoforms: seconds", seconds)
    yield Measure("  GB", memory[10_535])
    yield Measure(
        "  over the GB from a table of the cohort alone", memory[10_535] / memory[550], at_most=1.2
    )


CHECKS = [firehose_isoforms, toil_cohort]
