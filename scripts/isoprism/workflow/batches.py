"""Public reads too large to keep: fetched a few samples at a time, and deleted once counted."""

from functools import cached_property
from pathlib import Path

from isoprism.sources.addresses import FOLDER_OF_READS
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.libraries import Library
from isoprism.workflow.plan import Plan
from isoprism.workflow.plans import max_plan
from isoprism.workflow.read_steps import count_files


class Batches:
    """The samples of all such datasets, in one queue."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.size = plan, plan.downloads["reads_at_once"]

    @cached_property
    def queue(self) -> list[tuple[list[str], list[str]]]:
        """For each sample that some job reads: its FASTQ files, and the files made from them."""
        queue = []
        for dataset in self.plan.datasets.values():
            if dataset.fetched_once and not dataset.awaited:
                fits = self._fits(dataset)
                for folder, libraries in dataset.sequenced.items():
                    made = [path for one in libraries for path in count_files(dataset, one)]
                    made += [own[folder] for own in fits if folder in own]
                    if made:
                        queue.append((_reads(libraries), made))
        return queue

    def _fits(self, dataset: Dataset) -> list[dict[str, str]]:
        """MAX reads the FASTQ files itself."""
        return [
            {
                folder: f"results/{name}/samples/{folder}/{max_plan.scan_record(settings)}"
                for folder in max_plan.sample_folders(dataset, settings)
            }
            for name, settings in self.plan.analyses.items()
            if settings["method"] == "max" and settings["dataset"] == dataset.name
        ]

    @cached_property
    def _places(self) -> dict[str, int]:
        # Two datasets may share a file, which then waits for its first place.
        return {
            path: at for at, (reads, _) in reversed(list(enumerate(self.queue))) for path in reads
        }

    def awaited_by(self, path: str) -> list[str]:
        """What must be counted before this file is fetched."""
        at = self._places.get(path, 0) - self.size
        return self.queue[at][1] if at >= 0 else []

    @cached_property
    def uncounted(self) -> list[tuple[list[str], list[str]]]:
        return [(reads, made) for reads, made in self.queue if not _exist(made)]

    def to_download(self) -> list[str]:
        """Every file that stays, and the next batch of those that do not."""
        staying = [
            path for path in self.plan.files.downloads if not path.startswith(FOLDER_OF_READS)
        ]
        return staying + [path for reads, _ in self.uncounted[: self.size] for path in reads]

    def to_count(self) -> list[str]:
        """What can be made from the reads that are on disk."""
        return [path for reads, made in self.uncounted if _exist(reads) for path in made]


def _reads(libraries: list[Library]) -> list[str]:
    return [path for one in libraries for path in one.fq1 + one.fq2]


def _exist(paths: list[str]) -> bool:
    return all(Path(path).exists() for path in paths)
