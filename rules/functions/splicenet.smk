from isoprism.workflow.plans import splicenet_plan

NODE_KEYS = (*DESIGN_KEYS, "inference", "tolerance", "min_expressed")
EDGE_KEYS = ("inference", "fdr", "significance_level", "max_edges")


def get_network_blocks(wildcards):
    count = PLAN.analyses[wildcards.analysis]["blocks"]
    return [
        f"results/{wildcards.analysis}/pairs/{block + 1}_of_{count}.npz" for block in range(count)
    ]
