rule reference_genome:
    """Write the genome as plain FASTA, with what the indexes need to know of it."""
    input:
        genome=dataset_setting("reference", "genome"),
    output:
        f"{REFERENCE}/contigs.tsv",
        genome=f"{REFERENCE}/genome.fa",
        decoys=f"{REFERENCE}/decoys.txt",
        star_options=f"{REFERENCE}/star_options.txt",
        record=f"{REFERENCE}/genome.json",
    log:
        "logs/datasets/{dataset}/genome.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("reference_genome"),
    params:
        basis=basis("reference_genome"),
    script:
        "../scripts/reference_genome.py"


rule reference_annotation:
    """Check the annotation against the genome, and write it under the genome's contig names."""
    input:
        unpack(of_dataset(read_steps.annotation_files)),
        unpack(of_dataset(read_steps.genome_files)),
    output:
        gtf=f"{REFERENCE}/annotation.gtf",
    log:
        "logs/datasets/{dataset}/placed_annotation.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("reference_annotation"),
    params:
        basis=basis("reference_annotation"),
        genome=dataset_setting("reference", "genome"),
    script:
        "../scripts/reference_annotation.py"


rule reference_transcripts:
    """Write each distinct transcript's sequence once, and list the identical ones."""
    input:
        unpack(of_dataset(read_steps.transcript_sources)),
    output:
        multiext(f"{REFERENCE}/", "transcripts.tsv", "identical.tsv"),
        fasta=f"{REFERENCE}/transcripts.fa",
        record=f"{REFERENCE}/transcripts.json",
    log:
        "logs/datasets/{dataset}/transcripts.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("reference_transcripts"),
    params:
        basis=basis("reference_transcripts"),
        genome=dataset_setting("reference", "genome"),
    script:
        "../scripts/reference_transcripts.py"


rule reference_events:
    """Find the annotation's splicing events, and list its genes and exons for counting."""
    input:
        unpack(of_dataset(read_steps.annotation_files)),
    output:
        f"{REFERENCE}/events.tsv",
        genes=f"{REFERENCE}/genes.saf",
        exons=f"{REFERENCE}/exons.saf",
        record=f"{REFERENCE}/events.json",
    log:
        "logs/datasets/{dataset}/annotated_events.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("reference_events"),
    params:
        basis=basis("reference_events"),
    script:
        "../scripts/reference_events.py"


rule salmon_index:
    """Index the transcripts, with the genome as decoy where there is one."""
    input:
        unpack(get_decoys),
        transcripts=f"{REFERENCE}/transcripts.fa",
    output:
        index=directory(f"{REFERENCE}/salmon"),
        joined=temp(f"{REFERENCE}/gentrome.fa"),
    log:
        "logs/datasets/{dataset}/salmon_index.log",
    conda:
        "../envs/salmon.yaml"
    threads: 8
    resources:
        **costs("salmon_index"),
    params:
        basis=basis("salmon_index"),
    shell:
        """
        cat {input.transcripts:q} {input.fasta:q} >{output.joined:q}
        decoys=({input.decoys:q})
        salmon --no-version-check index --keepDuplicates --threads {threads} \
            --transcripts {output.joined:q} --index {output.index:q}.partial \
            ${{decoys:+--decoys "$decoys"}} >{log:q} 2>&1
        mv {output.index:q}.partial {output.index:q}
        """


rule star_index:
    """Index the genome and its annotated junctions, with parameters that suit its size."""
    input:
        fasta=f"{REFERENCE}/genome.fa",
        gtf=f"{REFERENCE}/annotation.gtf",
        options=f"{REFERENCE}/star_options.txt",
    output:
        directory(f"{REFERENCE}/star"),
    log:
        "logs/datasets/{dataset}/star_index.log",
    conda:
        "../envs/star.yaml"
    threads: 8
    resources:
        **costs("star_index"),
    params:
        basis=basis("star_index"),
    shell:
        """
        mkdir -p {output:q}.partial
        STAR --runMode genomeGenerate --runThreadN {threads} $(cat {input.options:q}) \
            --genomeFastaFiles {input.fasta:q} --sjdbGTFfile {input.gtf:q} \
            --genomeDir {output:q}.partial --outFileNamePrefix {output:q}.partial/ >{log:q} 2>&1
        mv {output:q}.partial {output:q}
        """


rule genome_index:
    """Index the genome once, for the jobs that decode CRAM."""
    input:
        f"{REFERENCE}/genome.fa",
    output:
        f"{REFERENCE}/genome.fa.fai",
    log:
        "logs/datasets/{dataset}/genome_index.log",
    conda:
        "../envs/samtools.yaml"
    threads: 1
    resources:
        **costs("genome_index"),
    params:
        basis=basis("genome_index"),
    shell:
        "samtools faidx --fai-idx {output:q}.partial {input:q} 2>{log:q} && mv {output:q}.partial {output:q}"
