rule dataset_samples:
    """Check the sample sheet and store it in its standard form."""
    input:
        get_sample_files,
    output:
        table=f"{DATASET}/samples.tsv",
        record=f"{DATASET}/samples.json",
    log:
        "logs/datasets/{dataset}/samples.log",
    localrule: True
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    params:
        basis=basis("dataset_samples"),
        settings=get_sample_settings,
    script:
        "../scripts/dataset_samples.py"


rule dataset_annotation:
    """Turn GTF, GFF3 or genePred into one table of exons."""
    input:
        dataset_setting("reference", "annotation"),
    output:
        table=f"{DATASET}/annotation.tsv",
        record=f"{DATASET}/annotation.json",
    log:
        "logs/datasets/{dataset}/annotation.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("dataset_annotation"),
    params:
        basis=basis("dataset_annotation"),
    script:
        "../scripts/dataset_annotation.py"


rule dataset_matrix:
    """Check or merge the abundances of isoforms, genes or exons into their standard form."""
    input:
        unpack(of_dataset(read_steps.table_sources, "{matrix}")),
    output:
        table=f"{DATASET}/{{matrix}}.tsv",
        record=f"{DATASET}/{{matrix}}.json",
    log:
        "logs/datasets/{dataset}/{matrix}.log",
    wildcard_constraints:
        matrix="isoforms|genes|exons",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("dataset_matrix"),
    params:
        basis=basis("dataset_matrix"),
        settings=dataset_setting("{matrix}"),
        files=of_dataset(read_steps.files_by_sample, "{matrix}"),
    script:
        "../scripts/dataset_matrix.py"


rule dataset_events:
    """Count or import each event in each sample, with PSI and its interval."""
    input:
        unpack(of_dataset(read_steps.table_sources, "events")),
    output:
        multiext(f"{DATASET}/", "events.tsv", "events.bed", "inclusion.tsv", "exclusion.tsv"),
        multiext(f"{DATASET}/psi", ".tsv", "_low.tsv", "_high.tsv"),
        record=f"{DATASET}/events.json",
    log:
        "logs/datasets/{dataset}/events.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 4
    resources:
        **costs("dataset_events"),
    params:
        basis=basis("dataset_events"),
        settings=dataset_setting("events"),
        files=of_dataset(read_steps.files_by_sample, "events"),
    script:
        "../scripts/dataset_events.py"


rule dataset_junctions:
    """Gather every junction's own count in each sample."""
    input:
        unpack(of_dataset(read_steps.table_sources, "junctions")),
    output:
        table=f"{DATASET}/junctions.tsv",
        record=f"{DATASET}/junctions.json",
    log:
        "logs/datasets/{dataset}/junctions.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("dataset_junctions"),
    params:
        basis=basis("dataset_junctions"),
        files=of_dataset(read_steps.files_by_sample, "junctions"),
    script:
        "../scripts/dataset_junctions.py"


rule dataset_mutations:
    """Read the calls of VCF, MAF or plain tables, and link their carriers to the sheet."""
    input:
        unpack(of_dataset(read_steps.table_sources, "mutations")),
    output:
        table=f"{DATASET}/mutations.tsv",
        record=f"{DATASET}/mutations.json",
    log:
        "logs/datasets/{dataset}/mutations.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("dataset_mutations"),
    params:
        basis=basis("dataset_mutations"),
        files=of_dataset(read_steps.files_by_sample, "mutations"),
        id_column=dataset_setting("id_columns", "mutations"),
    script:
        "../scripts/dataset_mutations.py"


rule dataset_responses:
    """Read the drug responses, long or wide, and link their names to the sheet."""
    input:
        samples=f"{DATASET}/samples.tsv",
        table=dataset_setting("drug_response"),
    output:
        table=f"{DATASET}/drug_response.tsv",
        record=f"{DATASET}/drug_response.json",
    log:
        "logs/datasets/{dataset}/drug_response.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("dataset_responses"),
    params:
        basis=basis("dataset_responses"),
        id_column=dataset_setting("id_columns", "drug_response"),
    script:
        "../scripts/dataset_responses.py"


rule dataset_quality:
    """Write the page on depth, mapping rate, strandedness and outliers."""
    input:
        get_quality_files,
        templates=TEMPLATES,
    output:
        f"{DATASET}/qc.tsv",
        page=report(f"{DATASET}/qc.html", category="Datasets", labels={"dataset": "{dataset}"}),
        figures=directory(f"{DATASET}/figures"),
        record=f"{DATASET}/qc.json",
    log:
        "logs/datasets/{dataset}/quality.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("dataset_quality"),
    params:
        basis=basis("dataset_quality"),
        steps=of_dataset(read_steps.quality_steps),
        simulated=of_dataset(attrgetter("is_simulated")),
    script:
        "../scripts/dataset_quality.py"
