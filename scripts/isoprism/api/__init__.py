"""The methods as functions over pandas objects. Options are the config's keys and defaults."""

from isoprism.api.drugs import drug_response, drug_response_apply
from isoprism.api.events import qbglm
from isoprism.api.isoforms import mixed_model, n1pas, n1pas_apply
from isoprism.api.mutations import mutant_expression
from isoprism.api.networks import splicenet

__all__ = [
    "drug_response",
    "drug_response_apply",
    "mixed_model",
    "mutant_expression",
    "n1pas",
    "n1pas_apply",
    "qbglm",
    "splicenet",
]
