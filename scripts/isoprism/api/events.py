"""The methods that take splicing events."""

from pathlib import Path
from typing import Any

import pandas as pd

from isoprism.api.frames import (
    GeneSetsLike,
    as_abundances,
    as_event_counts,
    as_gene_sets,
    as_responses,
    as_samples,
    as_settings,
)
from isoprism.formats.fasta import read_genome
from isoprism.formats.motifs import read_motifs
from isoprism.formats.ontology import read_go_sets
from isoprism.methods.qbglm.analysis import analyse
from isoprism.methods.qbglm.enrichment import motif_enrichment, scan_regions
from isoprism.methods.qbglm.pathways import over_representation
from isoprism.methods.qbglm.proteins import protein_expression
from isoprism.methods.qbglm.regions import region_table
from isoprism.methods.qbglm.repeats import repeat_within
from isoprism.model.errors import InputError
from isoprism.model.responses import with_drug_groups
from isoprism.model.results import Result
from isoprism.model.variables import choose_variables
from isoprism.workflow.analyses import check_settings


def qbglm(
    inclusion: pd.DataFrame,
    exclusion: pd.DataFrame,
    samples: pd.DataFrame,
    *,
    events: pd.DataFrame | None = None,
    gene_sets: GeneSetsLike | None = None,
    genome: str | Path | None = None,
    genes: pd.DataFrame | None = None,
    drug_response: pd.DataFrame | None = None,
    threads: int = 1,
    **options: Any,
) -> Result:
    """Events whose inclusion differs between two groups, as `result["events"]`.

    The counts are indexed by event, with a column per sample. `events` is a dataset's standard
    table, or has at least `event` and `gene`. `motifs` needs all of that table, and `genome`; the
    counts of `genes` add the proteins' expression.
    """
    settings, sheet, result = as_settings("qbglm", **options), as_samples(samples), Result()
    check_settings(settings, sheet)
    if "motifs" in settings and (genome is None or settings["scanner"] != "builtin"):
        raise InputError("`motifs` needs `genome`, and outside the workflow the built-in scanner.")
    responses = None if drug_response is None else as_responses(drug_response, sheet, None, result)
    counts = as_event_counts(inclusion, exclusion, events, sheet)
    grouped, chosen = with_drug_groups(sheet, settings, responses, result)
    result.extend(analyse(counts, grouped, chosen, threads))
    if "repeat_within" in settings:
        result.extend(repeat_within(counts, result["events"], grouped, chosen, threads))
    if gene_sets is not None:
        sets = (
            read_go_sets(settings["ontology"], str(gene_sets), settings["namespace"])
            if "ontology" in settings
            else as_gene_sets(gene_sets, settings.get("gene_set_names"))
        )
        result.extend(over_representation(result["events"], sets, settings))
    if "motifs" in settings:
        motifs = read_motifs(settings["motifs"])
        regions = region_table(counts.events, read_genome(str(genome)), str(genome), result)
        result.extend(
            motif_enrichment(
                result["events"],
                regions,
                scan_regions(regions, motifs, settings),
                motifs,
                settings,
                threads,
            )
        )
        if genes is not None:
            matrix = as_abundances(genes, sheet, "counts", None, "genes")
            result.extend(
                protein_expression(
                    result["motifs"], matrix, choose_variables(grouped, chosen, Result()), settings
                )
            )
    return result
