"""Models of drug response beside edgeR and cv.glmnet, on the same splits."""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.measure import (
    ROOT,
    Measure,
    data_folder,
    measured_process,
    scratch,
    through_snakemake,
    warm_seconds,
)
from benchmarks.panels import ccle, in_r, simulated
from isoprism import api

JOB = f"""
import sys; sys.path.insert(0, {str(ROOT)!r})
from benchmarks.panels import simulated
from isoprism import api
sheet, responses, data = simulated(763, 40_000, 22_000, 1)
api.drug_response(sheet, responses, drugs="d", **data)
"""


def paper_size() -> Iterator[Measure]:
    """763 lines have 511 in their outer thirds. R is given the splicing features ready filtered."""
    sheet, responses, data = simulated(763, 40_000, 22_000, 1)
    run = partial(api.drug_response, sheet, responses, drugs="d")
    psi = data["psi"][data["psi"].notna().mean(axis=1) >= 0.35]
    psi = psi.loc[psi.std(axis=1).nlargest(len(psi) // 20).index]
    psi = psi.T.fillna(psi.mean(axis=1)).T
    with scratch() as folder:
        testing, fitting, *areas = in_r(
            folder, run(**data, inference="published"), "d", {"psi": psi, "counts": data["genes"]}
        )
    for inference, target in (("published", 4), ("calibrated", 1)):
        seconds = warm_seconds(partial(run, **data, inference=inference), 1)
        yield Measure(
            f"{inference}: {seconds:.1f} s against {testing:.1f} + {fitting:.1f} s, times faster",
            (testing + fitting) / seconds,
            at_least=target,
        )
        yield Measure(
            "  mean AUROC less R's",
            np.mean(run(**data, inference=inference)["metrics"]["auroc"] - areas),
            -0.03,
            0.03,
        )
    with scratch() as folder:
        alone = partial(run, psi=psi, top_share=1, inference="published")
        theirs = in_r(folder, alone(), "d", {"psi": psi})[1]
        yield Measure(
            f"the solver on {len(psi)} features: times faster than cv.glmnet",
            theirs / warm_seconds(alone),
            at_least=2,
        )
        yield Measure(
            "calibrated, with the data's making: GB",
            measured_process([sys.executable, "-c", JOB], folder)[1],
            at_most=4,
        )


def real_lines() -> Iterator[Measure]:
    sheet, responses, data = ccle()
    drugs = ["doxorubicin", *responses.columns[1:][responses.count()[1:] > 700][::20]]
    runs = {
        name: api.drug_response(sheet, responses, drugs=drugs, inference=name, **data)
        for name in ("published", "calibrated")
    }
    with scratch() as folder:
        theirs = {
            drug: in_r(folder, runs["published"], drug, {"logs": data["genes"]})[2]
            for drug in drugs
        }
    yield Measure(f"R: mean AUROC of {len(drugs)} drugs", np.mean(list(theirs.values())))
    yield Measure("R: doxorubicin", theirs["doxorubicin"])
    for name, result in runs.items():
        ours = result["metrics"].set_index("drug")["auroc"]
        yield Measure(f"{name}: mean AUROC", ours.mean(), np.mean(list(theirs.values())) - 0.02)
        yield Measure(f"{name}: doxorubicin", ours["doxorubicin"])
    adjusted = api.drug_response(sheet, responses, drugs=drugs, covariates="lineage", **data)[
        "metrics"
    ]
    for name, own in adjusted.groupby("features"):
        yield Measure(f"with lineage, {name}: mean AUROC", own["auroc"].mean())


def screen() -> Iterator[Measure]:
    files = data_folder() / "ctrp_ccle"
    dataset = {
        "genes": {"table": str(files / "ccle_array_500lines_1000genes.tsv.gz"), "unit": "log"},
        "drug_response": str(files / "ctrpv2_auc_matrix.tsv.gz"),
    }
    with scratch() as folder:
        seconds, gigabytes = through_snakemake(
            folder,
            {
                "datasets": {"d": dataset},
                "analyses": {"a": {"method": "drug_response", "dataset": "d", "drugs": "all"}},
            },
        )
    yield Measure("545 drugs through snakemake: seconds", seconds)
    yield Measure("545 drugs through snakemake: GB", gigabytes)


CHECKS = [paper_size, real_lines, screen]
