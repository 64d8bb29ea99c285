from isoprism.workflow import public
from isoprism.workflow.batches import Batches

PUBLIC = datasets_where(attrgetter("is_public"))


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
        if Path(sheet_of(name)).exists():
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
