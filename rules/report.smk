rule analysis_report:
    """Draw an analysis's figures and write its self-contained page."""
    input:
        unpack(get_step_outputs),
        dataset=get_dataset_records,
        templates=TEMPLATES,
    output:
        page=result("results/{analysis}/report.html", "report", "report"),
        figures=directory("results/{analysis}/figures"),
        summary="results/{analysis}/summary.json",
    log:
        "logs/{analysis}/report.log",
    wildcard_constraints:
        analysis=one_of(PLAN.analyses),
    group:
        small_jobs("analysis_report")
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("analysis_report"),
    params:
        basis=basis("analysis_report"),
        settings=analysis_settings(),
        simulated=is_simulated,
        drawing=get_report_code,
    script:
        "../scripts/analysis_report.py"


rule index:
    """Write the page that links all reports and datasets."""
    input:
        summaries=collect("results/{analysis}/summary.json", analysis=PLAN.analyses),
        datasets=dataset_records(),
        templates=TEMPLATES,
    output:
        "results/index.html",
    log:
        "logs/index.log",
    localrule: True
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    params:
        basis=basis("index"),
        datasets=dataset_overview(),
    script:
        "../scripts/index.py"
