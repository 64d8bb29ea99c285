include: "functions/max_simulation.smk"


rule max_study_block:
    """Simulate some samples of a scenario, and fit the likelihood to them."""
    input:
        reference=rules.max_reference.output.record,
        depths=optional_file("depths"),
    output:
        reads=temp(directory(f"{STUDY_BLOCK}/reads")),
        fit=directory(f"{STUDY_BLOCK}/likelihood"),
    log:
        "logs/{analysis}/blocks/{scenario}/{block}/likelihood.log",
    wildcard_constraints:
        analysis=analyses_with("max_simulation"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_study_block"),
    params:
        basis=basis("max_study_block"),
        settings=analysis_settings(without=["scenarios", "em_steps", "update_design"]),
    script:
        "../scripts/max_study_block.py"


rule max_study_salmon:
    """Quantify those samples with salmon, on all mutants or on each sample's own."""
    input:
        reads=rules.max_study_block.output.reads,
        index=shared_index("salmon"),
    output:
        directory(f"{STUDY_BLOCK}/salmon{{personal}}"),
    log:
        "logs/{analysis}/blocks/{scenario}/{block}/salmon{personal}.log",
    wildcard_constraints:
        personal="(_personal)?",
    priority: 1
    conda:
        "../envs/salmon.yaml"
    threads: 1
    resources:
        **costs("max_study_salmon", minutes=120),
    params:
        basis=basis("max_study_salmon"),
        index_options=SALMON_INDEX_OPTIONS,
        options=SALMON_OPTIONS,
    shell:
        r"""
        exec >{log:q} 2>&1
        mkdir -p {output:q}.partial
        shopt -s nullglob
        for sample in {input.reads:q}/*; do
            out={output:q}.partial/$(basename "$sample") index=({input.index:q})
            if [ -z "${{index:-}}" ]; then
                index=$out.index
                salmon --no-version-check index {params.index_options} --threads {threads} \
                    --transcripts "$sample/personal.fa" --index "$index"
            fi
            reads=(-l U -r "$sample/1.fa")
            [ ! -s "$sample/2.fa" ] || reads=(-l IU -1 "$sample/1.fa" -2 "$sample/2.fa")
            salmon --no-version-check quant -i "$index" "${{reads[@]}}" {params.options} \
                --dumpEq --threads {threads} -o "$out"
            rm -rf "$out.index"
        done
        mv {output:q}.partial {output:q}
        """


rule max_rsem_index:
    """Index the mutant reference for RSEM with Bowtie 2."""
    input:
        rules.max_fasta.output.fasta,
    output:
        directory(f"{MUTANT_REFERENCE}/rsem"),
    log:
        "logs/{analysis}/max_rsem_index.log",
    conda:
        "../envs/rsem.yaml"
    threads: 1
    resources:
        **costs("max_rsem_index"),
    params:
        basis=basis("max_rsem_index"),
    shell:
        r"""
        mkdir -p {output:q}.partial
        rsem-prepare-reference --bowtie2 {input:q} {output:q}.partial/index >{log:q} 2>&1
        mv {output:q}.partial {output:q}
        """


rule max_study_rsem:
    """Quantify those samples with RSEM, on all mutants or on each sample's own."""
    input:
        reads=rules.max_study_block.output.reads,
        index=shared_index("rsem"),
    output:
        directory(f"{STUDY_BLOCK}/rsem{{personal}}"),
    log:
        "logs/{analysis}/blocks/{scenario}/{block}/rsem{personal}.log",
    wildcard_constraints:
        personal="(_personal)?",
    priority: 1
    conda:
        "../envs/rsem.yaml"
    threads: 1
    resources:
        **costs("max_study_rsem", minutes=1440),
    params:
        basis=basis("max_study_rsem"),
        mean=analysis_setting("fragment_mean"),
        sd=analysis_setting("fragment_sd"),
    shell:
        r"""
        exec >{log:q} 2>&1
        mkdir -p {output:q}.partial
        shopt -s nullglob
        for sample in {input.reads:q}/*; do
            out={output:q}.partial/$(basename "$sample") index=({input.index:q})
            mkdir -p "$out" "$out.index"
            if [ -z "${{index:-}}" ]; then
                index=$out.index
                rsem-prepare-reference --bowtie2 "$sample/personal.fa" "$index/index"
            fi
            reads=(--fragment-length-mean {params.mean} --fragment-length-sd {params.sd} "$sample/1.fa")
            [ ! -s "$sample/2.fa" ] || reads=(--paired-end "$sample/1.fa" "$sample/2.fa")
            rsem-calculate-expression --bowtie2 --no-qualities --no-bam-output --quiet --seed 1 \
                --num-threads {threads} "${{reads[@]}}" "$index/index" "$out/out"
            rm -rf "$out.index" "$out/out.stat"
        done
        mv {output:q}.partial {output:q}
        """


rule max_simulation:
    """Run MAX and MAX2 on salmon's classes, and score every method against the truth."""
    input:
        unpack(get_study_files),
        reference=rules.max_reference.output.record,
    output:
        result("results/{analysis}/accuracy.tsv", "simulation", "accuracy"),
        multiext(
            "results/{analysis}/",
            "by_isoform.tsv",
            "by_profile.tsv",
            "detection.tsv",
            "estimates.tsv",
        ),
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/max_simulation.log",
    wildcard_constraints:
        analysis=analyses_with("max_simulation"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_simulation", minutes=60),
    params:
        basis=basis("max_simulation"),
        settings=analysis_settings(),
    script:
        "../scripts/max_simulation.py"
