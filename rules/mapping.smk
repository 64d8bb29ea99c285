rule check_fastq:
    """Refuse a cut or malformed FASTQ file, and mates out of step."""
    input:
        fq1=library_field("fq1"),
        fq2=library_field("fq2"),
    output:
        record=f"{LIBRARY}/fastq.json",
    log:
        "logs/datasets/{dataset}/libraries/{library}/check_fastq.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 0),
        runtime=minutes(10, 2),
    script:
        "../scripts/check_fastq.py"


rule fastp_paired:
    """Trim adapters and poor ends, lane by lane, into one pair of files."""
    input:
        fq1=library_field("fq1"),
        fq2=library_field("fq2"),
        checked=f"{LIBRARY}/fastq.json",
    output:
        fq1=temp(f"{LIBRARY}/trimmed_fq1.fastq.gz"),
        fq2=temp(f"{LIBRARY}/trimmed_fq2.fastq.gz"),
        reports=directory(f"{LIBRARY}/fastp"),
    log:
        "logs/datasets/{dataset}/libraries/{library}/fastp.log",
    wildcard_constraints:
        library=r"[^/]+\.paired",
    conda:
        "../envs/fastp.yaml"
    threads: 4
    resources:
        mem_mb=memory(4000, 0),
        runtime=minutes(10, 10),
    shell:
        """
        exec 2>{log:q}
        mkdir -p {output.reports:q}
        firsts=({input.fq1:q}) seconds=({input.fq2:q})
        for lane in "${{!firsts[@]}}"; do
            part={output.reports:q}/lane$lane
            fastp --thread {threads} --in1 "${{firsts[lane]}}" --in2 "${{seconds[lane]}}" \
                --out1 "$part.1.gz" --out2 "$part.2.gz" --json "$part.json" --html "$part.html"
            cat "$part.1.gz" >>{output.fq1:q}
            cat "$part.2.gz" >>{output.fq2:q}
            rm "$part".[12].gz
        done
        """


rule fastp_single:
    """Trim adapters and poor ends, lane by lane, into one file."""
    input:
        fq1=library_field("fq1"),
        checked=f"{LIBRARY}/fastq.json",
    output:
        fq1=temp(f"{LIBRARY}/trimmed_fq1.fastq.gz"),
        reports=directory(f"{LIBRARY}/fastp"),
    log:
        "logs/datasets/{dataset}/libraries/{library}/fastp.log",
    wildcard_constraints:
        library=r"[^/]+\.single",
    conda:
        "../envs/fastp.yaml"
    threads: 4
    resources:
        mem_mb=memory(4000, 0),
        runtime=minutes(10, 10),
    shell:
        """
        exec 2>{log:q}
        mkdir -p {output.reports:q}
        lane=0
        for file in {input.fq1:q}; do
            part={output.reports:q}/lane$((lane++))
            fastp --thread {threads} --in1 "$file" --stdout --json "$part.json" --html "$part.html"
        done | gzip -1 >{output.fq1:q}
        """


rule salmon:
    """Quantify a library's isoforms. salmon infers its strandedness."""
    input:
        unpack(of_library(read_steps.fastq_files)),
        index=f"{REFERENCE}/salmon",
    output:
        quant=f"{LIBRARY}/salmon/quant.sf",
    log:
        "logs/datasets/{dataset}/libraries/{library}/salmon.log",
    wildcard_constraints:
        library=r"[^/]+\.(paired|single)",
    conda:
        "../envs/salmon.yaml"
    threads: 8
    resources:
        mem_mb=index_memory(2000, 6),
        runtime=minutes(20, 10),
    params:
        folder=subpath(output.quant, parent=True),
    shell:
        """
        seconds=({input.fq2:q})
        reads=(-r {input.fq1:q})
        [ -z "${{seconds:-}}" ] || reads=(-1 {input.fq1:q} -2 {input.fq2:q})
        salmon --no-version-check quant --libType A --threads {threads} --index {input.index:q} \
            --minAssignedFrags 1 --output {params.folder:q} "${{reads[@]}}" >{log:q} 2>&1
        """


rule bam_to_fastq:
    """Take the reads back out of a BAM file, mates side by side."""
    input:
        of_library(read_steps.bam_file),
    output:
        fq1=temp(f"{LIBRARY}/reads_1.fastq.gz"),
        fq2=temp(f"{LIBRARY}/reads_2.fastq.gz"),
        single=temp(f"{LIBRARY}/reads.fastq.gz"),
    log:
        "logs/datasets/{dataset}/libraries/{library}/bam_to_fastq.log",
    conda:
        "../envs/samtools.yaml"
    threads: 2
    resources:
        mem_mb=memory(2000, 0),
        runtime=minutes(10, 10),
    params:
        message=of_library(read_steps.damage_message),
    shell:
        """
        exec 2>{log:q}
        samtools quickcheck -u {input:q} || {{ echo {params.message:q} >&2 && exit 1; }}
        samtools collate -Ou {input:q} {output.single:q}.part \
            | samtools fastq -n -1 {output.fq1:q} -2 {output.fq2:q} -0 {output.single:q} -s /dev/null
        """


rule salmon_from_bam:
    """Quantify the isoforms of a BAM file's pairs or, without any, of its single reads."""
    input:
        **rules.bam_to_fastq.output,
        index=f"{REFERENCE}/salmon",
    output:
        quant=f"{LIBRARY}/salmon/quant.sf",
    log:
        "logs/datasets/{dataset}/libraries/{library}/salmon.log",
    wildcard_constraints:
        library=r"[^/]+\.bam[0-9]+",
    conda:
        "../envs/salmon.yaml"
    threads: 8
    resources:
        mem_mb=index_memory(2000, 6),
        runtime=minutes(20, 10),
    params:
        folder=subpath(output.quant, parent=True),
        message=of_library(read_steps.mixed_message),
    shell:
        """
        has_reads() {{ [ -n "$(gzip -cd "$1" | head -c 1)" ]; }}
        if has_reads {input.fq1:q} && has_reads {input.single:q}; then
            echo {params.message:q} >{log:q}
            exit 1
        fi
        reads=(-r {input.single:q})
        ! has_reads {input.fq1:q} || reads=(-1 {input.fq1:q} -2 {input.fq2:q})
        salmon --no-version-check quant --libType A --threads {threads} --index {input.index:q} \
            --minAssignedFrags 1 --output {params.folder:q} "${{reads[@]}}" >{log:q} 2>&1
        """


rule check_salmon:
    """Hold the strandedness that salmon saw against the sheet."""
    input:
        f"{LIBRARY}/salmon/quant.sf",
    output:
        record=f"{LIBRARY}/salmon.json",
    log:
        "logs/datasets/{dataset}/libraries/{library}/check_salmon.log",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 0),
        runtime=minutes(5, 0),
    params:
        sample=library_field("sample"),
        declared=library_field("strandedness"),
    script:
        "../scripts/check_salmon.py"


rule star:
    """Map a library to the genome. Its files reach STAR as pipes, so their names reach no script."""
    input:
        unpack(of_library(read_steps.fastq_files)),
        index=f"{REFERENCE}/star",
    output:
        bam=f"{LIBRARY}/star/Aligned.out.bam",
        junctions=f"{LIBRARY}/star/SJ.out.tab",
        summary=f"{LIBRARY}/star/Log.final.out",
    log:
        "logs/datasets/{dataset}/libraries/{library}/star.log",
    conda:
        "../envs/star.yaml"
    threads: 8
    resources:
        mem_mb=index_memory(2000, 11),
        runtime=minutes(20, 20),
    params:
        folder=subpath(output.bam, parent=True),
    shell:
        """
        seconds=({input.fq2:q})
        exec 7< <(gzip -cdf -- {input.fq1:q} | tr -d '\\r') 8< <(gzip -cdf -- {input.fq2:q} </dev/null | tr -d '\\r')
        STAR --runThreadN {threads} --genomeDir {input.index:q} --outSAMtype BAM Unsorted \
            --readFilesIn /dev/fd/7 ${{seconds:+/dev/fd/8}} \
            --outFileNamePrefix {params.folder:q}/ >{log:q} 2>&1
        """


# The alignments of reads that go once counted would take as much room as those.
use rule star as star_once with:
    output:
        bam=temp(f"{LIBRARY}/star/Aligned.out.bam"),
        junctions=f"{LIBRARY}/star/SJ.out.tab",
        summary=f"{LIBRARY}/star/Log.final.out",
    wildcard_constraints:
        dataset=one_of(name for name, dataset in PLAN.datasets.items() if dataset.fetched_once),


ruleorder: star_once > star


rule cram_to_bam:
    """Decode a CRAM file with the dataset's genome. REF_PATH keeps samtools off the network."""
    input:
        cram=library_field("bam"),
        genome=f"{REFERENCE}/genome.fa",
        index=f"{REFERENCE}/genome.fa.fai",
    output:
        temp(f"{LIBRARY}/from_cram.bam"),
    log:
        "logs/datasets/{dataset}/libraries/{library}/cram_to_bam.log",
    conda:
        "../envs/samtools.yaml"
    threads: 2
    resources:
        mem_mb=memory(2000, 0),
        runtime=minutes(10, 10),
    params:
        message=of_library(read_steps.damage_message),
    shell:
        """
        exec 2>{log:q}
        export REF_PATH=. REF_CACHE=.
        samtools quickcheck {input.cram:q} \
            && samtools view -1 -@ {threads} -T {input.genome:q} -o {output:q} {input.cram:q} \
            || {{ echo {params.message:q} >&2 && exit 1; }}
        """
