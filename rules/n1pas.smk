# Keys that only a later step reads, so that a change to them reruns no earlier one.
N1PAS_SHOWN = ["show_patients"]
N1PAS_TARGETS = ["target_pathways", "cancer_pathways"]
N1PAS_SURVIVAL = ["survival", "covariates", "categorical", "numeric"]


rule n1pas:
    """Score every patient's pathways, and test which recur."""
    input:
        unpack(get_isoforms),
        unpack(get_gene_sets),
    output:
        result("results/{analysis}/pathways.tsv", "n1pas_pathways", "pathways per patient"),
        result("results/{analysis}/cohort.tsv", "n1pas_cohort", "recurrent pathways"),
        multiext("results/{analysis}/", "patients.tsv", "genes.tsv", "drivers.tsv", "mixtures.tsv"),
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/n1pas.log",
    wildcard_constraints:
        analysis=analyses_with("n1pas"),
    conda:
        "../envs/isoprism.yaml"
    threads: 4
    resources:
        **costs("n1pas"),
    params:
        basis=basis("n1pas"),
        settings=analysis_settings(without=N1PAS_SHOWN + N1PAS_TARGETS + N1PAS_SURVIVAL),
    script:
        "../scripts/n1pas.py"


rule n1pas_survival:
    """Split the patients by each pathway, compare their survival, and save the rules."""
    input:
        unpack(get_isoforms),
        unpack(get_gene_sets),
        pathways="results/{analysis}/pathways.tsv",
        scores="results/{analysis}/run.json",
    output:
        result("results/{analysis}/survival.tsv", "n1pas_survival", "survival subtypes"),
        multiext("results/{analysis}/", "subtypes.tsv", "curves.tsv", "agreement.tsv"),
        multiext("results/{analysis}/", "concordance.tsv", "alternatives.tsv"),
        model="results/{analysis}/model.json",
        record="results/{analysis}/survival.json",
    log:
        "logs/{analysis}/n1pas_survival.log",
    wildcard_constraints:
        analysis=analyses_with("n1pas_survival"),
    conda:
        "../envs/isoprism.yaml"
    threads: 4
    resources:
        **costs("n1pas_survival", minutes=30),
    params:
        basis=basis("n1pas_survival"),
        settings=analysis_settings(without=N1PAS_SHOWN + N1PAS_TARGETS),
    script:
        "../scripts/n1pas_survival.py"


rule n1pas_targets:
    """Test how often patients call the target and the cancer pathways."""
    input:
        pathways="results/{analysis}/pathways.tsv",
        scores="results/{analysis}/run.json",
    output:
        result("results/{analysis}/targets.tsv", "n1pas_targets", "target pathways"),
        "results/{analysis}/target_patients.tsv",
        record="results/{analysis}/targets.json",
    log:
        "logs/{analysis}/n1pas_targets.log",
    wildcard_constraints:
        analysis=analyses_with("n1pas_targets"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("n1pas_targets"),
    params:
        basis=basis("n1pas_targets"),
        settings=analysis_settings(without=N1PAS_SHOWN + N1PAS_SURVIVAL),
    script:
        "../scripts/n1pas_targets.py"


rule n1pas_apply:
    """Place patients in the subtypes of a saved model."""
    input:
        unpack(get_isoforms),
        model=analysis_setting("apply"),
    output:
        result("results/{analysis}/subtypes.tsv", "n1pas_subtypes", "subtypes"),
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/n1pas_apply.log",
    wildcard_constraints:
        analysis=analyses_with("n1pas_apply"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("n1pas_apply"),
    params:
        basis=basis("n1pas_apply"),
        settings=analysis_settings(),
    script:
        "../scripts/n1pas_apply.py"


rule n1pas_simulation:
    """Measure power and false calls on the patients' shuffled distances."""
    input:
        unpack(get_isoforms),
        unpack(get_gene_sets),
    output:
        result("results/{analysis}/simulation.tsv", "simulation", "error rates and power"),
        "results/{analysis}/simulation_patients.tsv",
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/n1pas_simulation.log",
    wildcard_constraints:
        analysis=analyses_with("n1pas_simulation"),
    conda:
        "../envs/isoprism.yaml"
    threads: 8
    resources:
        **costs("n1pas_simulation", minutes=60),
    params:
        basis=basis("n1pas_simulation"),
        settings=analysis_settings(),
    script:
        "../scripts/n1pas_simulation.py"
