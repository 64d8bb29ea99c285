"""Every public source, by its key under `source`."""

from isoprism.model.errors import InputError
from isoprism.model.settings import Settings
from isoprism.sources import beataml, cell_lines, ena, firehose, toil
from isoprism.sources.offers import Offer

SOURCES = {
    "firehose": firehose.offer,
    "toil": toil.offer,
    "beataml": beataml.offer,
    "ena": ena.offer,
    "ccle": cell_lines.offer_ccle,
    "ctrp": cell_lines.offer_ctrp,
}


def folder_of(dataset: str) -> str:
    return f"results/sources/{dataset}"


def offers(dataset: str, source: Settings) -> dict[str, Offer]:
    if len(cohorts := sorted(source.keys() - {"ctrp"})) > 1:
        raise InputError(
            "`source` takes one cohort, with or without ctrp, and this has "
            f"{' and '.join(cohorts)}."
        )
    return {
        kind: SOURCES[kind](own, folder_of(dataset))
        for kind, own in source.items()
        if kind in SOURCES
    }
