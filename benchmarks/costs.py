"""python -m benchmarks.costs: each rule's costs and a cohort's, from the jobs of `speed sizes`."""

import pandas as pd

from benchmarks.cohorts import DEEP, SHALLOW
from benchmarks.speed.sizes import JOBS
from isoprism.workflow.costs import COSTS, Cost

# Over a smaller range of megabytes, a slope would be noise.
LEAST_RANGE = 2
# These need a program or a service that the benchmarks lack, or run the same code.
BORROWED = {
    "dataset_junctions": "dataset_matrix",
    "dataset_mutations": "dataset_mutations, merging",
    "qbglm_fimo_inputs": "qbglm_motifs",
    "qbglm_fimo": "qbglm_motifs",
    "max_polyester": "max_published",
    "collection": "dataset_annotation",
    "source_junctions": "source_table",
}
ALIASES = {"feature_counts_of_both": "feature_counts", "star_once": "star"}
COHORTS = (50, 500, 10_000)
PAIRS = 30_000_000
SAMPLES = {"n1pas": 102, "mixed_model": 234, "splicenet": 98, "qbglm": 511, "quantifications": 50}


def envelope(sizes: pd.Series, amounts: pd.Series) -> tuple[float, float]:
    """The base and the slope of a line that no job lies above, parallel to small and large jobs."""
    small = sizes <= sizes.min() + max(LEAST_RANGE, sizes.min() / 2)
    large = ~small & (sizes >= sizes.max() / 3)
    slope = max([0, *(amounts[large] - amounts[small].max()) / (sizes[large] - sizes.min())])
    return max((amounts - slope * sizes).max(), 0), slope


def rule_costs(jobs: pd.DataFrame) -> pd.DataFrame:
    work = jobs["reads"].where(jobs["reads"] > 0, jobs["held"])
    costs = {
        rule: Cost(*envelope(own["held"], own["mb"]), *envelope(work[own.index], own["seconds"]))
        for rule, own in jobs.groupby(jobs["rule"].replace(ALIASES))
    }
    costs |= {rule: costs[like] for rule, like in BORROWED.items()}
    del costs["all"]
    return pd.DataFrame(costs.values(), pd.Index(list(costs), name="rule")).sort_index()


def totals(jobs: pd.DataFrame) -> pd.Series:
    """CPU hours, peak GB and GB written."""
    return pd.Series(
        [jobs["seconds"].sum() / 3600, jobs["mb"].max() / 1e3, jobs["disk"].sum() / 1e3]
    )


def by_size(jobs: pd.DataFrame) -> list[pd.Series]:
    return [totals(jobs[jobs["times"] == times]) for times in (1, 10)]


def cohort_costs(jobs: pd.DataFrame) -> pd.DataFrame:
    """Along the line through the two measured sizes: of samples or, for reads, of depth."""
    rows, jobs = {}, jobs[jobs["run"] == 0]
    for cohort, n_samples in SAMPLES.items():
        small, large = by_size(jobs[jobs["cohort"] == cohort])
        rows[cohort] = [small + (large - small) * (size / n_samples - 1) / 9 for size in COHORTS]
    reads = jobs[(jobs["cohort"] == "reads") & (jobs["times"] == 10)]
    for rule, deep in reads[reads["job"].str.contains("/deep")].groupby("rule"):
        small = totals(reads[reads["rule"] == rule].nsmallest(1, "reads"))
        each = small + (totals(deep) - small).clip(lower=0) * PAIRS / (10 * DEEP - SHALLOW)
        rows[rule] = [each * [size, 0, size] + totals(deep) * [0, 1, 0] for size in COHORTS]
    cells = {
        name: [" / ".join(f"{n:.3g}" for n in own) for own in row] for name, row in rows.items()
    }
    return pd.DataFrame(cells, COHORTS).T


if __name__ == "__main__":
    measured = pd.concat(
        (pd.read_csv(path, sep="\t") for path in JOBS.glob("*.tsv")), ignore_index=True
    )
    rule_costs(measured).to_csv(COSTS, sep="\t", float_format="%.4g")
    print("CPU hours / peak GB / GB written, by samples")
    print(cohort_costs(measured).to_string())
