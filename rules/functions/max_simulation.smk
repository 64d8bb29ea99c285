STUDY_BLOCK = "results/{analysis}/blocks/{scenario}/{block}"


def get_study_files(wildcards):
    return max_plan.study_files(wildcards.analysis, PLAN.analyses[wildcards.analysis])


def shared_index(folder):
    """A personal reference is indexed by the job that uses it."""
    return lambda wildcards: [] if wildcards.personal else f"{MUTANT_REFERENCE}/{folder}"
