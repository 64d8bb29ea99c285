"""Patients and tissues from the barcodes of TCGA and TARGET."""

from collections.abc import Iterable

import pandas as pd

BARCODE = r"^(?P<sample>(?P<patient>(?:TCGA|TARGET)-\w+-\w+)-(?P<sample_type>\d\d))"
TISSUES = {
    **dict.fromkeys(("01", "03", "09"), "tumor"),
    **dict.fromkeys(("02", "04", "40"), "recurrence"),
    **dict.fromkeys(("06", "07"), "metastasis"),
    "11": "normal",
}
ANALYTES = "TRH"  # of RNA, from the least to the most preferred


def barcode_sheet(barcodes: Iterable[str]) -> pd.DataFrame:
    """A row per sample. Of its aliquots it takes the better analyte, then the last barcode.

    That is Firehose's own rule. A patient's second sample of a tissue is marked as a repeat, so
    that no contrast counts the patient twice.
    """
    aliquots = pd.Series(sorted(set(barcodes)), dtype="str")
    rows = aliquots.str.extract(BARCODE).assign(aliquot=aliquots).dropna()
    rank = rows["aliquot"].str[19:20].map(ANALYTES.find)
    rows = rows.assign(rank=rank).sort_values(["sample", "rank", "aliquot"]).drop(columns="rank")
    unused = rows[rows["sample"].duplicated(keep="last")].groupby("sample")["aliquot"].agg(" ".join)
    rows = rows.drop_duplicates("sample", keep="last")
    rows["tissue"] = rows["sample_type"].map(TISSUES).fillna("other")
    rows.loc[rows.duplicated(["patient", "tissue"]), "tissue"] += "_repeat"
    return rows.assign(unused_aliquots=rows["sample"].map(unused)).reset_index(drop=True)


def with_follow_up(
    sheet: pd.DataFrame, name: str, days: pd.Series, event: pd.Series
) -> pd.DataFrame:
    """Adds <name>_days and <name>_event, from series by patient. An unusable pair stays empty."""
    days, event = (
        pd.to_numeric(sheet["patient"].map(own), errors="coerce") for own in (days, event)
    )
    known = (days >= 0) & event.isin([0, 1])
    return sheet.assign(**{f"{name}_days": days.where(known), f"{name}_event": event.where(known)})
