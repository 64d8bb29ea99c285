"""The report of a SpliceNet analysis."""

from isoprism.report.splicenet.findings import describe

__all__ = ["describe"]
