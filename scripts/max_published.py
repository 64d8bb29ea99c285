import json
from pathlib import Path

import pandas as pd

from isoprism.formats.mapping_files import read_classes, read_polyester
from isoprism.formats.results import read_json, write_result
from isoprism.methods.max.design import Layout
from isoprism.methods.max.published import quantify_cohort
from isoprism.methods.max.tables import join_samples
from isoprism.workflow.job import job, with_provenance
from isoprism.workflow.mutant_reads import open_reference

with job(snakemake):
    files, settings, simulated = snakemake.input, snakemake.params.settings, None
    reference = open_reference(files.reference)
    libraries = pd.DataFrame([read_json(path)["library"] for path in files.samples]).set_index(
        "sample"
    )
    mapped = {
        name: read_classes(path, reference)
        for name, path in zip(libraries.index, files.classes, strict=True)
    }
    for folder in map(Path, files.polyester):
        layout = Layout(*json.loads((folder / "layout.json").read_bytes()))
        simulated = (
            layout,
            read_polyester(sorted(folder.glob("*.fasta")), reference, layout.read_length),
        )
    result = join_samples(
        reference, quantify_cohort(reference, mapped, libraries, settings, simulated)
    )
    write_result(with_provenance(result, settings), snakemake.output.record)
