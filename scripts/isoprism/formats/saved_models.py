"""Saved models, as JSON that is checked when it is read."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from isoprism.formats.results import read_json, write_json
from isoprism.model.classifiers import Classifier, DrugModels, Term
from isoprism.model.errors import InputError
from isoprism.model.subtypes import SCORING_KEYS, SubtypeModel, SubtypeRule

TEXT, NUMBER, FLAG = ({"type": kind} for kind in ("string", "number", "boolean"))
NAMES = {"type": "array", "items": TEXT}


def _exactly(**keys: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": keys,
        "required": list(keys),
        "additionalProperties": False,
    }


RULE = _exactly(
    pathway=TEXT,
    description=TEXT,
    genes=NAMES | {"minItems": 1},
    usual_n_genes=NUMBER,
    threshold=NUMBER,
    high_is_worse=FLAG,
    q_value=NUMBER,
    significant=FLAG,
)
SUBTYPES = _exactly(
    rules={"type": "array", "items": RULE},
    scoring=_exactly(**dict.fromkeys(SCORING_KEYS, NUMBER)),
    background=NAMES,
    usual_n_genes=NUMBER,
    inference=TEXT,
    n_patients=NUMBER,
    n_events=NUMBER,
)


TERM = _exactly(
    kind={"enum": ["splicing", "expression", "covariate"]},
    feature=TEXT,
    level=TEXT,
    gene_name=TEXT,
    coefficient=NUMBER,
    mean=NUMBER,
    sd=NUMBER,
)
CLASSIFIER = _exactly(
    drug=TEXT, features=TEXT, intercept=NUMBER, terms={"type": "array", "items": TERM}
)
DRUG_MODELS = _exactly(
    classifiers={"type": "array", "items": CLASSIFIER},
    psi_interval={"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 2},
    expression_scale={"enum": ["log10_cpm", "log2", ""]},
    inference=TEXT,
)


def _read(path: str | Path, kind: str, schema: dict[str, object], maker: str) -> dict[str, Any]:
    content = read_json(path)
    if content.pop("kind", None) != kind:
        raise InputError(f"{path}: this is not the model.json of {maker}.")
    del content["format_version"]
    if error := best_match(Draft202012Validator(schema).iter_errors(content)):
        raise InputError(f"{path}, at {error.json_path}: {error.message[:200]}.")
    return content


def write_subtype_model(model: SubtypeModel, path: str | Path) -> None:
    write_json(path, {"kind": "n1pas_subtypes", **asdict(model)})


def read_subtype_model(path: str | Path) -> SubtypeModel:
    content = _read(path, "n1pas_subtypes", SUBTYPES, "an n1pas analysis with `survival`")
    if not content["rules"]:
        raise InputError(f"{path}: the model has no pathway. Its analysis's report says why.")
    return SubtypeModel([SubtypeRule(**rule) for rule in content.pop("rules")], **content)


def write_drug_models(models: DrugModels, path: str | Path) -> None:
    write_json(path, {"kind": "drug_response", **asdict(models)})


def read_drug_models(path: str | Path) -> DrugModels:
    content = _read(path, "drug_response", DRUG_MODELS, "a drug_response analysis")
    classifiers = [
        Classifier(**own | {"terms": [Term(**term) for term in own["terms"]]})
        for own in content.pop("classifiers")
    ]
    return DrugModels(classifiers, **content)
