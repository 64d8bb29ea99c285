# The mappers' defaults drop most reads on hundreds of near copies, or keep the wrong allele.
SALMON_INDEX_OPTIONS = "--no-clip --keepDuplicates"
SALMON_OPTIONS = (
    "--useEM --hardFilter --numPreAuxModelSamples 0 --maxOccsPerHit 1000000 --maxReadOcc 1000000 "
    "--minAssignedFrags 1"
)


rule max_fasta:
    """Write every wild-type and mutant sequence for the mappers."""
    input:
        reference=rules.max_reference.output.record,
    output:
        fasta=f"{MUTANT_REFERENCE}/versions.fa",
    log:
        "logs/{analysis}/max_fasta.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_fasta"),
    params:
        basis=basis("max_fasta"),
        mapper=only_settings("mapper"),
    script:
        "../scripts/max_fasta.py"


rule max_reads:
    """Scan a sample's reads once, and write those of the target genes for the mapper."""
    input:
        reads=of_sample(max_plan.read_files),
        reference=rules.max_reference.output.record,
    output:
        reads=temp(multiext(f"{MAX_SAMPLE}/", "1.fa", "2.fa")),
        record=f"{MAX_SAMPLE}/reads.json",
    log:
        "logs/{analysis}/samples/{sample}/max_reads.log",
    wildcard_constraints:
        analysis=analyses_with("max_published"),
    group:
        small_jobs("max_reads")
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_reads"),
    params:
        basis=basis("max_reads"),
        reads=of_sample(max_plan.sample_reads),
        assumed=analysis_setting("fragment_length"),
    script:
        "../scripts/max_reads.py"


rule max_salmon_index:
    """Index the mutant reference for salmon."""
    input:
        rules.max_fasta.output.fasta,
    output:
        directory(f"{MUTANT_REFERENCE}/salmon"),
    log:
        "logs/{analysis}/max_salmon_index.log",
    conda:
        "../envs/salmon.yaml"
    threads: 2
    resources:
        **costs("max_salmon_index"),
    params:
        basis=basis("max_salmon_index"),
        options=SALMON_INDEX_OPTIONS,
    shell:
        r"""
        salmon --no-version-check index {params.options} --threads {threads} \
            --transcripts {input:q} --index {output:q}.partial >{log:q} 2>&1
        mv {output:q}.partial {output:q}
        """


rule max_salmon:
    """Count a sample's fragments by equivalence class, with salmon."""
    input:
        index=rules.max_salmon_index.output,
        reads=rules.max_reads.output.reads,
    output:
        classes=f"{MAX_SAMPLE}/salmon_classes.txt.gz",
        folder=temp(directory(f"{MAX_SAMPLE}/salmon")),
    log:
        "logs/{analysis}/samples/{sample}/max_salmon.log",
    group:
        small_jobs("max_salmon")
    conda:
        "../envs/salmon.yaml"
    threads: 2
    resources:
        **costs("max_salmon"),
    params:
        basis=basis("max_salmon"),
        options=SALMON_OPTIONS,
    shell:
        r"""
        exec >{log:q} 2>&1
        mkdir -p {output.folder:q}
        classes={output.folder:q}/none.gz
        gzip </dev/null >"$classes"
        reads=(-l U -r {input.reads[0]:q})
        [ ! -s {input.reads[1]:q} ] || reads=(-l IU -1 {input.reads[0]:q} -2 {input.reads[1]:q})
        if [ ! -s {input.reads[0]:q} ]; then
            echo "No reads to map."
        elif salmon --no-version-check quant -i {input.index:q} "${{reads[@]}}" {params.options} \
            --dumpEq --threads {threads} -o {output.folder:q}; then
            classes={output.folder:q}/aux_info/eq_classes.txt.gz
        else
            grep -q "only able to assign 0 fragments" {log:q}
        fi
        mv "$classes" {output.classes:q}
        """


rule max_rapmap_index:
    """Index the mutant reference for RapMap."""
    input:
        rules.max_fasta.output.fasta,
    output:
        directory(f"{MUTANT_REFERENCE}/rapmap"),
    log:
        "logs/{analysis}/max_rapmap_index.log",
    conda:
        "../envs/rapmap.yaml"
    threads: 1
    resources:
        **costs("max_rapmap_index"),
    params:
        basis=basis("max_rapmap_index"),
    shell:
        r"""
        rapmap quasiindex --noClip --keepDuplicates -t {input:q} -i {output:q}.partial >{log:q} 2>&1
        mv {output:q}.partial {output:q}
        """


rule max_rapmap:
    """Count a sample's fragments by equivalence class, with RapMap. Its SAM is never stored."""
    input:
        index=rules.max_rapmap_index.output,
        reads=rules.max_reads.output.reads,
        program=str(ROOT / "scripts" / "sam_classes.awk"),
    output:
        classes=f"{MAX_SAMPLE}/rapmap_classes.txt.gz",
    log:
        "logs/{analysis}/samples/{sample}/max_rapmap.log",
    group:
        small_jobs("max_rapmap")
    conda:
        "../envs/rapmap.yaml"
    threads: 2
    resources:
        **costs("max_rapmap"),
    params:
        basis=basis("max_rapmap"),
    shell:
        r"""
        exec 2>{log:q}
        reads=(-r {input.reads[0]:q})
        [ ! -s {input.reads[1]:q} ] || reads=(-1 {input.reads[0]:q} -2 {input.reads[1]:q})
        if [ -s {input.reads[0]:q} ]; then
            rapmap quasimap -i {input.index:q} "${{reads[@]}}" -s --hardFilter -m 1000000 -t 1 \
                | awk -f {input.program:q}
        fi | gzip >{output:q}.partial
        mv {output:q}.partial {output:q}
        """


rule max_polyester:
    """Simulate reads of every version with polyester, for the design matrix."""
    input:
        fasta=rules.max_fasta.output.fasta,
        samples=per_sample("reads.json"),
    output:
        temp(directory(f"{MUTANT_REFERENCE}/polyester")),
    log:
        "logs/{analysis}/max_polyester.log",
    conda:
        "../envs/polyester.yaml"
    threads: 1
    resources:
        **costs("max_polyester", minutes=120, mb=8000),
    params:
        basis=basis("max_polyester"),
        depth=analysis_setting("polyester_depth"),
        seed=analysis_setting("seed"),
    script:
        "../scripts/max_polyester.py"


rule max_published:
    """Build the design matrix, and estimate all samples by alternating EM."""
    input:
        reference=rules.max_reference.output.record,
        samples=per_sample("reads.json"),
        classes=lambda wildcards: per_sample(
            f"{analysis_setting('mapper')(wildcards)}_classes.txt.gz"
        )(wildcards),
        polyester=branch(
            lambda wildcards: analysis_setting("design_matrix")(wildcards) == "polyester",
            then=rules.max_polyester.output,
        ),
    output:
        result("results/{analysis}/isoforms.tsv", "max_isoforms", "isoforms"),
        result("results/{analysis}/mutations.tsv", "max_mutations", "mutations"),
        multiext("results/{analysis}/", "genes.tsv", "libraries.tsv", "competitors.tsv"),
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/max_published.log",
    wildcard_constraints:
        analysis=analyses_with("max_published"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("max_published"),
    params:
        basis=basis("max_published"),
        settings=only_settings("model", "em_steps", "update_design"),
    script:
        "../scripts/max_published.py"
