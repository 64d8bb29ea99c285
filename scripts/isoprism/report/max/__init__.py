"""The report of a MAX analysis."""

from isoprism.report.max.findings import describe

__all__ = ["describe"]
