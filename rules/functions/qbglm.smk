from isoprism.workflow.plans import qbglm_plan

TEST_KEYS = (*DESIGN_KEYS, "inference", "fdr", "seed", "min_reads", "min_share", "min_delta_psi")
SCAN_KEYS = ("motif_p", "motif_background")


def get_genome(wildcards):
    return PLAN.dataset_of(wildcards.analysis).settings["reference"]["genome"]


def get_fimo_hits(wildcards):
    by_fimo = PLAN.analyses[wildcards.analysis]["scanner"] == "fimo"
    return [f"results/{wildcards.analysis}/motif_scan/fimo.tsv.gz"] * by_fimo


def get_bam_files(wildcards):
    return [path for own in of_analysis(qbglm_plan.bam_files)(wildcards).values() for path in own]
