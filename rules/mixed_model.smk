rule mixed_model:
    """Screen genes for differential splicing and expression, then confirm their isoforms."""
    input:
        unpack(get_isoforms),
    output:
        result("results/{analysis}/genes.tsv", "mixed_model_genes", "genes"),
        result("results/{analysis}/isoforms.tsv", "mixed_model_isoforms", "isoforms"),
        multiext("results/{analysis}/", "groups.tsv", "samples.tsv", "profiles.tsv"),
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/mixed_model.log",
    wildcard_constraints:
        analysis=analyses_with("mixed_model"),
    conda:
        "../envs/isoprism.yaml"
    threads: 2
    resources:
        **costs("mixed_model"),
    params:
        basis=basis("mixed_model"),
        settings=analysis_settings(),
    script:
        "../scripts/mixed_model.py"


rule mixed_model_simulation:
    """Measure overall FDR and power on simulated copies of a template gene."""
    input:
        unpack(get_isoforms),
    output:
        result("results/{analysis}/simulation.tsv", "simulation", "error rates and power"),
        "results/{analysis}/template.tsv",
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/mixed_model_simulation.log",
    wildcard_constraints:
        analysis=analyses_with("mixed_model_simulation"),
    conda:
        "../envs/isoprism.yaml"
    threads: 8
    resources:
        **costs("mixed_model_simulation", minutes=120),
    params:
        basis=basis("mixed_model_simulation"),
        settings=analysis_settings(),
    script:
        "../scripts/mixed_model_simulation.py"
