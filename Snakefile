# isoprism: isoform-level findings from a cancer RNA-seq cohort.

from snakemake.utils import min_version

min_version("9.20")

# Snakemake would merge the demo into a user's config, so it is read only when there is none.
if not config:

    configfile: str(workflow.current_basedir.join("config/config.yaml"))


report: "resources/captions/workflow.rst"


include: "rules/common.smk"
include: "rules/functions/jobs.smk"
include: "rules/functions/datasets.smk"
include: "rules/sources.smk"
include: "rules/simulated.smk"
include: "rules/reference.smk"
include: "rules/mapping.smk"
include: "rules/counting.smk"
include: "rules/datasets.smk"
include: "rules/n1pas.smk"
include: "rules/mixed_model.smk"
include: "rules/splicenet.smk"
include: "rules/max.smk"
include: "rules/max_published.smk"
include: "rules/max_simulation.smk"
include: "rules/qbglm.smk"
include: "rules/drug_response.smk"
include: "rules/report.smk"


rule all:
    """Every dataset's standard tables, every analysis's report, and the page that links them."""
    default_target: True
    input:
        rules.index.output,


onsuccess:
    point_to_results()


onerror:
    repeat_stops()
