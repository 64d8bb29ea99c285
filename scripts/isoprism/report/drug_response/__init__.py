"""The report of a drug-response analysis."""

from isoprism.report.drug_response import findings, scores
from isoprism.report.page import Analysis, Page


def describe(analysis: Analysis) -> Page:
    return (scores if "apply" in analysis.settings else findings).describe(analysis)
