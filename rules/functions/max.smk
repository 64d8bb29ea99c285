from isoprism.model.mutations import REFERENCE_TABLES
from isoprism.workflow.plans import max_plan

MUTANT_REFERENCE = "results/{analysis}/reference"
MAX_SAMPLE = "results/{analysis}/samples/{sample}"


def per_sample(file):
    return lambda wildcards: [
        f"results/{wildcards.analysis}/samples/{folder}/{file}"
        for folder in of_analysis(max_plan.sample_folders)(wildcards)
    ]


def of_sample(function):
    return inspected(lambda wildcards: function(analysed_dataset(wildcards), wildcards.sample))
