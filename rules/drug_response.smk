include: "functions/drug_response.smk"


rule drug_block:
    """Build and test the models of some of the drugs."""
    input:
        unpack(of_analysis(drug_plan.input_files)),
    output:
        directory("results/{analysis}/blocks/{block}_of_{of}"),
    log:
        "logs/{analysis}/blocks/{block}_of_{of}.log",
    wildcard_constraints:
        analysis=analyses_with("drug_models"),
        block="[0-9]+",
        of="[0-9]+",
    conda:
        "../envs/isoprism.yaml"
    threads: 2
    resources:
        **costs("drug_block", minutes=240),
    params:
        basis=basis("drug_block"),
        settings=analysis_settings(without=["fdr", "lineage_column", "blocks"]),
    script:
        "../scripts/drug_block.py"


rule drug_models:
    """Gather the blocks, correct over all drugs, and save the models."""
    input:
        samples=dataset_file("samples.tsv"),
        blocks=get_drug_blocks,
    output:
        result("results/{analysis}/metrics.tsv", "drug_metrics", "metrics"),
        multiext(
            "results/{analysis}/", "gains.tsv", "features.tsv", "predictions.tsv", "classes.tsv"
        ),
        multiext("results/{analysis}/", "lineages.tsv", "bootstrap.tsv"),
        model="results/{analysis}/model.json",
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/drug_models.log",
    wildcard_constraints:
        analysis=analyses_with("drug_models"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("drug_models"),
    params:
        basis=basis("drug_models"),
        settings=analysis_settings(),
    script:
        "../scripts/drug_models.py"


rule drug_apply:
    """Score a dataset with saved models."""
    input:
        unpack(of_analysis(drug_plan.input_files)),
        model=analysis_setting("apply"),
    output:
        result("results/{analysis}/predictions.tsv", "drug_predictions", "predictions"),
        multiext("results/{analysis}/", "models.tsv", "missing.tsv", "metrics.tsv"),
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/drug_apply.log",
    wildcard_constraints:
        analysis=analyses_with("drug_apply"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("drug_apply"),
    params:
        basis=basis("drug_apply"),
        settings=analysis_settings(),
    script:
        "../scripts/drug_apply.py"
