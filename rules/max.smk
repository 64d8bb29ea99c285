include: "functions/max.smk"


rule max_reference:
    """Build the wild-type and mutant reference, and find the paralogs that compete with it."""
    input:
        unpack(of_analysis(max_plan.reference_files)),
    output:
        [f"{MUTANT_REFERENCE}/{table}.tsv" for table in REFERENCE_TABLES],
        record=f"{MUTANT_REFERENCE}/reference.json",
    log:
        "logs/{analysis}/max_reference.log",
    wildcard_constraints:
        analysis=analyses_with("max_reference"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_reference"),
    params:
        basis=basis("max_reference"),
        settings=only_settings(
            "method", "genes", "find_paralogs", "decoys", "discover_duplications"
        ),
    script:
        "../scripts/max_reference.py"


rule max_sample:
    """Scan a sample's reads once for the target genes, and fit the likelihood to those it finds."""
    input:
        reads=of_sample(max_plan.read_files),
        reference=rules.max_reference.output.record,
    output:
        multiext(f"{MAX_SAMPLE}/", "isoforms.tsv", "genes.tsv", "mutations.tsv", "libraries.tsv"),
        record=f"{MAX_SAMPLE}/fit.json",
    log:
        "logs/{analysis}/samples/{sample}/max_sample.log",
    wildcard_constraints:
        analysis=analyses_with("max_likelihood"),
    group:
        small_jobs("max_sample")
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_sample"),
    params:
        basis=basis("max_sample"),
        reads=of_sample(max_plan.sample_reads),
        settings=only_settings("discover_duplications", "detection_level", "fragment_length"),
    script:
        "../scripts/max_sample.py"


rule max_likelihood:
    """Gather the samples' estimates."""
    input:
        reference=rules.max_reference.output.record,
        samples=per_sample("fit.json"),
    output:
        result("results/{analysis}/isoforms.tsv", "max_isoforms", "isoforms"),
        result("results/{analysis}/mutations.tsv", "max_mutations", "mutations"),
        multiext("results/{analysis}/", "genes.tsv", "libraries.tsv", "competitors.tsv"),
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/max_likelihood.log",
    wildcard_constraints:
        analysis=analyses_with("max_likelihood"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_likelihood"),
    params:
        basis=basis("max_likelihood"),
        settings=only_settings("model"),
    script:
        "../scripts/max_likelihood.py"


rule max_drugs:
    """Compare carriers with a high and a low mutant ratio on every drug."""
    input:
        samples=dataset_file("samples.tsv"),
        responses=dataset_file("drug_response.json"),
        estimates="results/{analysis}/run.json",
    output:
        result("results/{analysis}/drugs.tsv", "max_association", "drugs"),
        multiext("results/{analysis}/", "drug_groups.tsv", "drug_values.tsv"),
        record="results/{analysis}/drugs.json",
    log:
        "logs/{analysis}/max_drugs.log",
    wildcard_constraints:
        analysis=analyses_with("max_drugs"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_drugs"),
    params:
        basis=basis("max_drugs"),
        settings=only_settings("inference", "fdr", "split_by", "patient_column", "show_drugs"),
    script:
        "../scripts/max_drugs.py"


rule max_survival:
    """Compare the survival of carriers with a high and a low mutant ratio."""
    input:
        samples=dataset_file("samples.tsv"),
        responses=of_analysis(max_plan.response_record),
        estimates="results/{analysis}/run.json",
    output:
        result("results/{analysis}/survival.tsv", "max_association", "survival"),
        multiext("results/{analysis}/", "survival_groups.tsv", "survival_curves.tsv"),
        record="results/{analysis}/survival.json",
    log:
        "logs/{analysis}/max_survival.log",
    wildcard_constraints:
        analysis=analyses_with("max_survival"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_survival"),
    params:
        basis=basis("max_survival"),
        settings=only_settings("inference", "fdr", "seed", "split_by", "patient_column", "survival"),
    script:
        "../scripts/max_survival.py"
