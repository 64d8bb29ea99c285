"""The report of a QBGLM analysis."""

from isoprism.report.qbglm.findings import describe

__all__ = ["describe"]
