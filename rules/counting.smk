rule scan_bam:
    """Reduce a BAM file to its fragments' junctions, and infer its strandedness."""
    input:
        unpack(of_library(read_steps.scan_files)),
    output:
        chains=f"{LIBRARY}/chains.npz",
        options=f"{LIBRARY}/featurecounts_options.txt",
        aliases=f"{LIBRARY}/contig_aliases.csv",
        record=f"{LIBRARY}/scan.json",
    log:
        "logs/datasets/{dataset}/libraries/{library}/scan_bam.log",
    group:
        small_jobs("scan_bam")
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("scan_bam"),
    params:
        basis=basis("scan_bam"),
        settings=of_library(read_steps.scan_settings),
    script:
        "../scripts/scan_bam.py"


rule feature_counts:
    """Count a library's fragments per gene, or per exon."""
    input:
        bam=of_library(read_steps.bam_file),
        features=f"{REFERENCE}/{{features}}.saf",
        options=f"{LIBRARY}/featurecounts_options.txt",
        aliases=f"{LIBRARY}/contig_aliases.csv",
    output:
        counts=f"{LIBRARY}/{{features}}.txt",
        summary=f"{LIBRARY}/{{features}}.txt.summary",
    log:
        "logs/datasets/{dataset}/libraries/{library}/{features}.log",
    wildcard_constraints:
        dataset=COUNTED_ONCE,
        features="genes|exons",
    group:
        small_jobs("feature_counts")
    conda:
        "../envs/subread.yaml"
    threads: 2
    resources:
        **costs("feature_counts"),
    params:
        basis=basis("feature_counts"),
    shell:
        """
        exec >{log:q} 2>&1
        for features in {input.features:q}; do
            kind=$(basename "$features" .saf) level=
            [ "$kind" = genes ] || level="-f -O"
            featureCounts -T {threads} $(cat {input.options:q}) $level -A {input.aliases:q} -F SAF \
                -a "$features" -o "$(dirname {input.options:q})/$kind.txt" {input.bam:q}
        done
        """


# One job less for each sample, of which Snakemake may have to plan 10,000.
use rule feature_counts as feature_counts_of_both with:
    input:
        bam=of_library(read_steps.bam_file),
        features=multiext(f"{REFERENCE}/", "genes.saf", "exons.saf"),
        options=f"{LIBRARY}/featurecounts_options.txt",
        aliases=f"{LIBRARY}/contig_aliases.csv",
    output:
        multiext(f"{LIBRARY}/", "genes.txt", "genes.txt.summary", "exons.txt", "exons.txt.summary"),
    log:
        "logs/datasets/{dataset}/libraries/{library}/feature_counts.log",
    wildcard_constraints:
        dataset=COUNTED_TWICE,
