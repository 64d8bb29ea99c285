# Its environment has R and rpy2, and none of isoprism's libraries.
import json
from contextlib import redirect_stderr
from pathlib import Path
from statistics import mean, mode

with Path(snakemake.log[0]).open("w") as log, redirect_stderr(log):
    from rpy2 import robjects
    from rpy2.robjects.packages import importr

    libraries = [json.loads(Path(path).read_bytes())["library"] for path in snakemake.input.samples]
    paired, read_length = mode(
        (one["paired"], one["read_length"]) for one in libraries if one["read_length"]
    )
    alike = [
        one for one in libraries if (one["paired"], one["read_length"]) == (paired, read_length)
    ]
    law = [mean(one[key] for one in alike) for key in ("fragment_mean", "fragment_sd")]
    lengths = robjects.r("function(path) Biostrings::fasta.seqlengths(path)")(snakemake.input.fasta)
    counts = robjects.IntVector([max(round(snakemake.params.depth * size), 2) for size in lengths])
    importr("polyester").simulate_experiment_countmat(
        fasta=snakemake.input.fasta,
        readmat=robjects.r.matrix(counts, ncol=1),
        outdir=(partial := f"{snakemake.output[0]}.partial"),
        paired=paired,
        seed=snakemake.params.seed,
        readlen=read_length,
        fraglen=round(law[0]),
        fragsd=law[1],
        error_rate=0,
    )
    Path(partial, "layout.json").write_text(json.dumps([paired, read_length, *law]))
    Path(partial).rename(snakemake.output[0])
