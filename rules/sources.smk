include: "functions/sources.smk"


rule download_file:
    """Fetch an input file, and record its origin and checksum."""
    output:
        "results/downloads/{download}",
    log:
        "logs/downloads/{download}.log",
    wildcard_constraints:
        download=r"[0-9a-f]+/[^/]+",
    localrule: True
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    params:
        url=get_url,
    script:
        "../scripts/download.py"


rule download_reads:
    """Fetch reads that go once counted, after an earlier sample has made room."""
    input:
        get_earlier_counts,
    output:
        temp("results/downloads/reads/{download}"),
    log:
        "logs/downloads/reads/{download}.log",
    wildcard_constraints:
        download=r"[0-9a-f]+/[^/]+",
    localrule: True
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    params:
        url=get_reads_url,
    script:
        "../scripts/download.py"


rule keep_count:
    """Put a count of such reads where no rerun of its rule reaches it."""
    input:
        get_new_count,
    output:
        f"{DATASET}/counts/{{library}}/{{stamp}}/{{file}}",
    log:
        "logs/datasets/{dataset}/libraries/{library}/keep/{stamp}/{file}.log",
    wildcard_constraints:
        stamp="[0-9a-f]+",
    localrule: True
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    shell:
        "(cp {input:q} {output:q}.partial && mv {output:q}.partial {output:q}) 2>{log:q}"


checkpoint source_samples:
    """Write a public cohort's sample sheet."""
    input:
        unpack(of_source("samples.tsv")),
    output:
        "results/sources/{dataset}/samples.tsv",
    log:
        "logs/sources/{dataset}/samples.log",
    wildcard_constraints:
        dataset=PUBLIC,
    localrule: True
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    params:
        basis=basis("source_samples"),
        source=source_entry("samples.tsv"),
    script:
        "../scripts/source_part.py"


# An input function that stopped the run itself would cut other jobs short.
checkpoint refuse_sheet:
    """Fail, with the mistakes of the config that a public cohort's sheet has shown."""
    output:
        "results/sources/{dataset}/never_written",
    log:
        "logs/sources/{dataset}/mistakes.log",
    localrule: True
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    params:
        mistakes=get_mistakes,
    script:
        "../scripts/refuse_sheet.py"


rule source_table:
    """Write one of a public cohort's tables as a file that a user could bring."""
    input:
        unpack(of_source("{file}")),
    output:
        "results/sources/{dataset}/{file}",
    log:
        "logs/sources/{dataset}/{file}.log",
    wildcard_constraints:
        dataset=PUBLIC,
        file=r"(?!samples\.)\w+\.\w+",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("source_table"),
    params:
        basis=basis("source_table"),
        source=source_entry("{file}"),
    script:
        "../scripts/source_part.py"


rule source_junctions:
    """Write a public cohort's junction counts, a file for each sample."""
    input:
        unpack(of_source("junctions")),
    output:
        directory("results/sources/{dataset}/junctions"),
    log:
        "logs/sources/{dataset}/junctions.log",
    wildcard_constraints:
        dataset=PUBLIC,
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("source_junctions"),
    params:
        basis=basis("source_junctions"),
        source=source_entry("junctions"),
    script:
        "../scripts/source_part.py"


rule collection:
    """Make the gene sets, motifs or known edges that a short name stands for."""
    input:
        unpack(get_collection_files),
    output:
        "results/downloads/collections/{file}",
    log:
        "logs/downloads/collections/{file}.log",
    wildcard_constraints:
        file="[^/]+",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("collection"),
    params:
        basis=basis("collection"),
        short_name=get_short_name,
    script:
        "../scripts/collection.py"


rule download:
    """Every download, but only the next batch of the reads that go once counted."""
    input:
        get_downloads,


rule count_batch:
    """The counts of those reads that are on disk, for which no network is needed."""
    input:
        get_batch_counts,
