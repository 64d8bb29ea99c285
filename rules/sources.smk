from isoprism.workflow import public
from isoprism.workflow.batches import Batches

PUBLIC = one_of(name for name, dataset in PLAN.datasets.items() if dataset.is_public)


def of_source(name):
    return lambda wildcards: public.part_files(
        PLAN.datasets[wildcards.dataset], name.format(**wildcards)
    )


def source_entry(name):
    return lambda wildcards: public.part_source(
        PLAN.datasets[wildcards.dataset], name.format(**wildcards)
    )


def get_collection_files(wildcards):
    return PLAN.files.collections[wildcards.file][2]


def get_short_name(wildcards):
    return PLAN.files.collections[wildcards.file][:2]


def address_of(path):
    """On a cluster's node, a job that fetches reads is the first to need their sheet."""
    for name in PLAN.awaited * (path not in PLAN.files.downloads):
        if Path(PLAN.datasets[name].settings["samples"]).exists():
            take_sheet(name)
    return PLAN.files.downloads[path]


def get_mistakes(wildcards):
    return take_sheet(wildcards.dataset)


def get_url(wildcards):
    return address_of(f"results/downloads/{wildcards.download}")


def get_reads_url(wildcards):
    return address_of(f"results/downloads/reads/{wildcards.download}")


@cache
def batches():
    for name in [name for name in PLAN.awaited if PLAN.datasets[name].libraries]:
        dataset_with_sheet(name)
    return Batches(PLAN)


def get_downloads(wildcards):
    return batches().to_download()


def get_batch_counts(wildcards):
    return batches().to_count()


def get_earlier_counts(wildcards):
    path = f"results/downloads/reads/{wildcards.download}"
    return list(map(ancient, batches().awaited_by(path)))


def get_new_count(wildcards):
    """A kept count asks for an input that nothing makes, so Snakemake takes it as it stands."""
    folder = "results/datasets/{dataset}".format(**wildcards)
    kept = "{}/counts/{library}/{stamp}/{file}".format(folder, **wildcards)
    made = "{}/libraries/{library}/{file}".format(folder, **wildcards)
    return f"{folder}/already_counted" if Path(kept).exists() else made


rule download_file:
    """Fetch an input file, and record its origin and checksum."""
    output:
        "results/downloads/{download}",
    log:
        "logs/downloads/{download}.log",
    wildcard_constraints:
        download=r"[0-9a-f]+/[^/]+",
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 0),
        runtime=minutes(240, 0),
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
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 0),
        runtime=minutes(240, 0),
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
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 0),
        runtime=minutes(5, 0),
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
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 0),
        runtime=minutes(10, 0),
    params:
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
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 0),
        runtime=minutes(5, 0),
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
        mem_mb=memory(2000, 0),
        runtime=minutes(20, 10),
    params:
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
        mem_mb=memory(2000, 30),
        runtime=minutes(20, 10),
    params:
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
        mem_mb=memory(2000, 0),
        runtime=minutes(20, 0),
    params:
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
