"""The report of an N1PAS analysis."""

from isoprism.report.n1pas.findings import describe_pathways, pathway_labels
from isoprism.report.n1pas.placement import describe_placement
from isoprism.report.n1pas.subtypes import (
    survival_section,
    survival_summary,
    target_section,
    target_summary,
)
from isoprism.report.page import Analysis, Page


def describe(analysis: Analysis) -> Page:
    """What the config asked about comes first."""
    if "apply" in analysis.settings:
        return describe_placement(analysis)
    page, labels = describe_pathways(analysis), pathway_labels(analysis.result["cohort"])
    if "targets" in analysis.result.tables:
        page.summary += target_summary(analysis, labels)
        page.sections.insert(0, target_section(analysis, labels))
    if "survival" in analysis.result.tables:
        page.summary[:0] = survival_summary(analysis, labels)
        page.sections.insert(0, survival_section(analysis, labels))
    return page
