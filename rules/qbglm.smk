include: "functions/qbglm.smk"


rule qbglm:
    """Test every event for a difference in inclusion."""
    input:
        unpack(get_contrast),
        counts=dataset_file("events.json"),
        inclusion=dataset_file("inclusion.tsv"),
        exclusion=dataset_file("exclusion.tsv"),
    output:
        result("results/{analysis}/events.tsv", "qbglm_events", "events"),
        multiext("results/{analysis}/", "samples.tsv", "profiles.tsv"),
        bed="results/{analysis}/significant.bed",
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/qbglm.log",
    wildcard_constraints:
        analysis=analyses_with("qbglm"),
    conda:
        "../envs/isoprism.yaml"
    threads: 2
    resources:
        **costs("qbglm"),
    params:
        basis=basis("qbglm"),
        settings=only_settings(*TEST_KEYS, "event_types", "show_genes"),
    script:
        "../scripts/qbglm.py"


rule qbglm_repeats:
    """Repeat the test within each value of a column, such as the tissue."""
    input:
        unpack(get_contrast),
        counts=dataset_file("events.json"),
        inclusion=dataset_file("inclusion.tsv"),
        exclusion=dataset_file("exclusion.tsv"),
        events=rules.qbglm.output.record,
        tested="results/{analysis}/events.tsv",
    output:
        multiext("results/{analysis}/", "repeats.tsv", "levels.tsv", "overlap.tsv"),
        record="results/{analysis}/repeats.json",
    log:
        "logs/{analysis}/qbglm_repeats.log",
    wildcard_constraints:
        analysis=analyses_with("qbglm_repeats"),
    conda:
        "../envs/isoprism.yaml"
    threads: 2
    resources:
        **costs("qbglm_repeats"),
    params:
        basis=basis("qbglm_repeats"),
        settings=only_settings(*TEST_KEYS, "repeat_within"),
    script:
        "../scripts/qbglm_repeats.py"


rule qbglm_gene_sets:
    """Find the gene sets that are rich in the significant events' genes."""
    input:
        unpack(get_gene_sets),
        events=rules.qbglm.output.record,
        tested="results/{analysis}/events.tsv",
    output:
        result("results/{analysis}/gene_sets.tsv", "qbglm_enrichment", "gene sets"),
        record="results/{analysis}/gene_sets.json",
    log:
        "logs/{analysis}/qbglm_gene_sets.log",
    wildcard_constraints:
        analysis=analyses_with("qbglm_gene_sets"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("qbglm_gene_sets"),
    params:
        basis=basis("qbglm_gene_sets"),
        settings=only_settings(
            "inference", "follow_up_fdr", "namespace", "min_genes", "max_genes", "background"
        ),
    script:
        "../scripts/qbglm_gene_sets.py"


rule qbglm_regions:
    """Cut the seven regions around every skipped exon out of the genome."""
    input:
        events=dataset_file("events.json"),
        listed=dataset_file("events.tsv"),
        genome=get_genome,
    output:
        "results/{analysis}/motif_scan/regions.tsv",
        record="results/{analysis}/motif_scan/regions.json",
    log:
        "logs/{analysis}/qbglm_regions.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("qbglm_regions"),
    params:
        basis=basis("qbglm_regions"),
    script:
        "../scripts/qbglm_regions.py"


rule qbglm_fimo_inputs:
    """Write the regions, the motifs as DNA, and the background for FIMO."""
    input:
        regions=rules.qbglm_regions.output,
        motifs=analysis_setting("motifs"),
    output:
        sequences=temp("results/{analysis}/motif_scan/regions.fa"),
        motifs=temp("results/{analysis}/motif_scan/motifs.meme"),
        background=temp("results/{analysis}/motif_scan/background.txt"),
    log:
        "logs/{analysis}/qbglm_fimo_inputs.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("qbglm_fimo_inputs"),
    params:
        basis=basis("qbglm_fimo_inputs"),
        settings=only_settings(*SCAN_KEYS),
    script:
        "../scripts/qbglm_fimo_inputs.py"


rule qbglm_fimo:
    """Scan the regions with FIMO, on their own strand."""
    input:
        **rules.qbglm_fimo_inputs.output,
    output:
        "results/{analysis}/motif_scan/fimo.tsv.gz",
    log:
        "logs/{analysis}/qbglm_fimo.log",
    conda:
        "../envs/meme.yaml"
    threads: 1
    resources:
        **costs("qbglm_fimo", minutes=240),
    params:
        basis=basis("qbglm_fimo"),
        threshold=analysis_setting("motif_p"),
    shell:
        r"""
        fimo --text --norc --verbosity 1 --thresh {params.threshold} --bfile {input.background:q} \
            {input.motifs:q} {input.sequences:q} 2>{log:q} | gzip >{output:q}.partial
        mv {output:q}.partial {output:q}
        """


rule qbglm_motifs:
    """Find the motifs that are enriched around the significant exons."""
    input:
        events=rules.qbglm.output.record,
        tested="results/{analysis}/events.tsv",
        regions=rules.qbglm_regions.output,
        motifs=analysis_setting("motifs"),
        fimo=get_fimo_hits,
    output:
        result("results/{analysis}/motifs.tsv", "qbglm_enrichment", "motifs"),
        record="results/{analysis}/motifs.json",
    log:
        "logs/{analysis}/qbglm_motifs.log",
    wildcard_constraints:
        analysis=analyses_with("qbglm_motifs"),
    conda:
        "../envs/isoprism.yaml"
    threads: 4
    resources:
        **costs("qbglm_motifs"),
    params:
        basis=basis("qbglm_motifs"),
        settings=only_settings(*SCAN_KEYS, "inference", "seed", "follow_up_fdr", "bootstrap_draws"),
    script:
        "../scripts/qbglm_motifs.py"


rule qbglm_proteins:
    """Test the expression of all genes, and pick out the enriched motifs' proteins."""
    input:
        unpack(get_contrast),
        genes=dataset_file("genes.json"),
        matrix=dataset_file("genes.tsv"),
        motifs=rules.qbglm_motifs.output,
    output:
        multiext("results/{analysis}/", "proteins.tsv", "expression.tsv"),
        record="results/{analysis}/proteins.json",
    log:
        "logs/{analysis}/qbglm_proteins.log",
    wildcard_constraints:
        analysis=analyses_with("qbglm_proteins"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("qbglm_proteins"),
    params:
        basis=basis("qbglm_proteins"),
        settings=only_settings(*DESIGN_KEYS, "follow_up_fdr", "min_log2_fold_change"),
    script:
        "../scripts/qbglm_proteins.py"


rule qbglm_sashimi:
    """Read depth and junctions around the top events from a few samples' BAM files."""
    input:
        bam=get_bam_files,
        events=rules.qbglm.output.record,
        profiles="results/{analysis}/profiles.tsv",
        listed=dataset_file("events.json"),
    output:
        multiext("results/{analysis}/", "coverage.tsv", "arcs.tsv"),
        record="results/{analysis}/sashimi.json",
    log:
        "logs/{analysis}/qbglm_sashimi.log",
    wildcard_constraints:
        analysis=analyses_with("qbglm_sashimi"),
    conda:
        "../envs/isoprism.yaml"
    threads: 3
    resources:
        **costs("qbglm_sashimi", minutes=60),
    params:
        basis=basis("qbglm_sashimi"),
        bams=of_analysis(qbglm_plan.bam_files),
    script:
        "../scripts/qbglm_sashimi.py"
