"""What N1PAS and its study need of a sheet."""

from isoprism.model.errors import InputError, examples
from isoprism.model.results import Result
from isoprism.model.samples import Samples, pair_samples
from isoprism.model.settings import Settings
from isoprism.workflow.datasets import Dataset
from isoprism.workflow.plans.method import Method, asked


def steps(_: Dataset, settings: Settings) -> list[str]:
    if "apply" in settings:
        return ["n1pas_apply"]
    targets = settings["target_pathways"] or settings["cancer_pathways"]
    return asked("n1pas", n1pas_survival="survival" in settings, n1pas_targets=targets)


def check_samples(samples: Samples, settings: Settings) -> None:
    pairs = pair_samples(samples, settings["contrast"], settings.get("paired_by"))
    if unknown := sorted(set(settings.get("show_patients", [])) - set(pairs.index)):
        raise InputError(f"`show_patients` names {examples(unknown)}, who are not in the analysis.")
    if settings.get("covariates") and "survival" not in settings:
        raise InputError("`covariates` enter only the Cox model, which needs `survival`.")
    if "group_by" in settings:
        samples.text(settings["group_by"])
    if "survival" in settings:
        # numba takes a moment to load, which other runs should not pay.
        from isoprism.methods.n1pas.outcomes import read_outcomes

        read_outcomes(samples, pairs[(pairs != "").all(axis=1)], settings, Result())


METHOD = Method(steps, ("isoforms",), check_samples=check_samples)
STUDY = Method(lambda *_: ["n1pas_simulation"], ("isoforms",), check_samples=check_samples)
