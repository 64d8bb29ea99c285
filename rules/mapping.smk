rule check_fastq:
    """Refuse a cut or malformed FASTQ file, and mates out of step."""
    input:
        unpack(of_library(read_steps.lanes)),
    output:
        record=f"{LIBRARY}/fastq.json",
    log:
        "logs/datasets/{dataset}/libraries/{library}/check_fastq.log",
    group:
        small_jobs("check_fastq")
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("check_fastq"),
    params:
        basis=basis("check_fastq"),
    script:
        "../scripts/check_fastq.py"


rule fastp_paired:
    """Trim adapters and poor ends, lane by lane, into one pair of files."""
    input:
        unpack(of_library(read_steps.lanes)),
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
        **costs("fastp_paired"),
    params:
        basis=basis("fastp_paired"),
    shell:
        """
        exec 2>{log:q}
        mkdir -p {output.reports:q}
        rm -f {output.fq1:q}.partial {output.fq2:q}.partial
        firsts=({input.fq1:q}) seconds=({input.fq2:q})
        for lane in "${{!firsts[@]}}"; do
            part={output.reports:q}/lane$lane
            fastp --thread {threads} --in1 "${{firsts[lane]}}" --in2 "${{seconds[lane]}}" \
                --out1 "$part.1.gz" --out2 "$part.2.gz" --json "$part.json" --html "$part.html"
            cat "$part.1.gz" >>{output.fq1:q}.partial
            cat "$part.2.gz" >>{output.fq2:q}.partial
            rm "$part".[12].gz
        done
        mv {output.fq1:q}.partial {output.fq1:q}
        mv {output.fq2:q}.partial {output.fq2:q}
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
        **costs("fastp_single"),
    params:
        basis=basis("fastp_single"),
    shell:
        """
        exec 2>{log:q}
        mkdir -p {output.reports:q}
        lane=0
        for file in {input.fq1:q}; do
            part={output.reports:q}/lane$((lane++))
            fastp --thread {threads} --in1 "$file" --stdout --json "$part.json" --html "$part.html"
        done | gzip -1 >{output.fq1:q}.partial
        mv {output.fq1:q}.partial {output.fq1:q}
        """


rule bam_to_fastq:
    """Take the reads back out of a BAM file, mates side by side."""
    input:
        bam=of_library(read_steps.bam_file),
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
        **costs("bam_to_fastq"),
    params:
        basis=basis("bam_to_fastq"),
        message=of_library(read_steps.damage_message),
        mixed=of_library(read_steps.mixed_message),
    shell:
        """
        exec 2>{log:q}
        samtools quickcheck -u {input:q} || {{ echo {params.message:q} >&2 && exit 1; }}
        samtools collate -Ou {input:q} {output.single:q}.part \
            | samtools fastq -n -1 {output.fq1:q}.partial.gz -2 {output.fq2:q}.partial.gz \
                -0 {output.single:q}.partial.gz -s /dev/null
        has_reads() {{ [ -n "$(gzip -cd "$1.partial.gz" | head -c 1)" ]; }}
        if has_reads {output.fq1:q} && has_reads {output.single:q}; then
            echo {params.mixed:q} >&2 && exit 1
        fi
        for file in {output:q}; do mv "$file.partial.gz" "$file"; done
        """


rule salmon:
    """Quantify a library's isoforms, and record what the page on quality needs."""
    input:
        unpack(of_library(read_steps.salmon_files)),
        index=f"{REFERENCE}/salmon",
    output:
        quant=f"{LIBRARY}/salmon/quant.sf",
        record=f"{LIBRARY}/salmon.json",
    log:
        "logs/datasets/{dataset}/libraries/{library}/salmon.log",
    conda:
        "../envs/salmon.yaml"
    threads: 8
    resources:
        **costs("salmon"),
    params:
        basis=basis("salmon"),
    shell:
        r"""
        exec >{log:q} 2>&1 </dev/null
        folder=$(dirname {output.quant:q}) reads=(-r {input.single:q})
        [ -z "$(gzip -cdf -- {input.fq1:q} | head -c 1)" ] || reads=(-1 {input.fq1:q} -2 {input.fq2:q})
        salmon --no-version-check quant --libType A --threads {threads} --index {input.index:q} \
            --minAssignedFrags 1 --output "$folder.partial" "${{reads[@]}}"
        rm -r "$folder" && mv "$folder.partial" "$folder"
        printf '{{"meta": %s, "formats": %s, "detected": %d}}\n' \
            "$(cat "$folder/aux_info/meta_info.json")" "$(cat "$folder/lib_format_counts.json")" \
            "$(awk 'NR > 1 && $5 > 0' {output.quant:q} | wc -l)" >"$folder/record.json"
        mv "$folder/record.json" {output.record:q}
        """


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
        **costs("star"),
    params:
        basis=basis("star"),
    shell:
        """
        seconds=({input.fq2:q})
        exec 7< <(gzip -cdf -- {input.fq1:q} | tr -d '\\r') 8< <(gzip -cdf -- {input.fq2:q} </dev/null | tr -d '\\r')
        STAR --runThreadN {threads} --genomeDir {input.index:q} --outSAMtype BAM Unsorted \
            --readFilesIn /dev/fd/7 ${{seconds:+/dev/fd/8}} \
            --outFileNamePrefix "$(dirname {output.bam:q})/" >{log:q} 2>&1
        """


# The alignments of reads that go once counted would take as much room as those.
use rule star as star_once with:
    output:
        bam=temp(f"{LIBRARY}/star/Aligned.out.bam"),
        junctions=f"{LIBRARY}/star/SJ.out.tab",
        summary=f"{LIBRARY}/star/Log.final.out",
    wildcard_constraints:
        dataset=datasets_where(attrgetter("fetched_once")),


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
        **costs("cram_to_bam"),
    params:
        basis=basis("cram_to_bam"),
        message=of_library(read_steps.damage_message),
    shell:
        """
        exec 2>{log:q}
        export REF_PATH=. REF_CACHE=.
        samtools quickcheck {input.cram:q} \
            && samtools view -1 -@ {threads} -T {input.genome:q} -o {output:q}.partial {input.cram:q} \
            || {{ echo {params.message:q} >&2 && exit 1; }}
        mv {output:q}.partial {output:q}
        """
