rule simulate_cohort:
    """Write a simulated cohort as the files that a user would bring, with its planted truth."""
    output:
        **source_files("simulated"),
    log:
        "logs/sources/{dataset}.log",
    wildcard_constraints:
        dataset=datasets_from("simulated"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("simulate_cohort"),
    params:
        basis=basis("simulate_cohort"),
        settings=dataset_setting("source", "simulated"),
    script:
        "../scripts/simulate_cohort.py"


rule simulate_panel:
    """Write a panel of cell lines with events, gene counts and drug responses, and its truth."""
    output:
        **source_files("simulated_panel"),
    log:
        "logs/sources/{dataset}.log",
    wildcard_constraints:
        dataset=datasets_from("simulated_panel"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("simulate_panel"),
    params:
        basis=basis("simulate_panel"),
        settings=dataset_setting("source", "simulated_panel"),
    script:
        "../scripts/simulate_panel.py"


rule simulate_genome:
    """Write a small genome with one splicing event in each gene, and its sample sheet."""
    output:
        **source_files("simulated_reads"),
    log:
        "logs/sources/{dataset}.log",
    wildcard_constraints:
        dataset=datasets_from("simulated_reads"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("simulate_genome"),
    params:
        basis=basis("simulate_genome"),
        settings=dataset_setting("source", "simulated_reads"),
    script:
        "../scripts/simulate_genome.py"


rule simulate_bam:
    """Write one sample's aligned reads from that genome."""
    output:
        "results/sources/{dataset}/R{number}.bam",
    log:
        "logs/sources/{dataset}/R{number}.log",
    wildcard_constraints:
        dataset=datasets_from("simulated_reads"),
        number="[0-9]+",
    group:
        small_jobs("simulate_bam")
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("simulate_bam"),
    params:
        basis=basis("simulate_bam"),
        genes=dataset_setting("source", "simulated_reads", "genes"),
        depth=dataset_setting("source", "simulated_reads", "depth"),
        seed=dataset_setting("source", "simulated_reads", "seed"),
    script:
        "../scripts/simulate_bam.py"
