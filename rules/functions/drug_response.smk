from isoprism.workflow.plans import drug_plan


def get_drug_blocks(wildcards):
    count = of_analysis(drug_plan.n_blocks)(wildcards)
    return [f"results/{wildcards.analysis}/blocks/{block + 1}_of_{count}" for block in range(count)]
