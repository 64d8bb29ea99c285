"""Saved models of drug response."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    """`kind` is splicing, expression or covariate. A covariate's `level` is empty for a number.

    `mean` and `sd` are those of the training lines.
    """

    kind: str
    feature: str
    level: str
    gene_name: str
    coefficient: float
    mean: float
    sd: float


@dataclass(frozen=True)
class Classifier:
    """The log odds of resistance are `intercept` plus each term's coefficient times its value."""

    drug: str
    features: str
    intercept: float
    terms: list[Term]


@dataclass(frozen=True)
class DrugModels:
    """`expression_scale` is log10_cpm, log2, or empty where no expression was used."""

    classifiers: list[Classifier]
    psi_interval: list[float]
    expression_scale: str
    inference: str
