# Luo et al. (2020). The paper's own tables have no open download, so you supply the files
# under inputs/. See docs/studies.md.

datasets:
  salivary:
    samples: inputs/salivary_samples.tsv
    isoforms: {table: inputs/salivary_fpkm.tsv, unit: fpkm}
  aml:
    source: {toil: TARGET-AML}
    samples: inputs/aml_samples.tsv

analyses:
  salivary_outcome:
    method: mixed_model
    dataset: salivary
    inference: published
    contrast: &outcome {column: outcome, case: not_free, control: cancer_free}
    fdr: 0.1
  aml_relapse:
    method: mixed_model
    dataset: aml
    inference: published
    contrast: {time: relapse_days, event: relapsed, within: 1095}
  mixed_model_study:
    method: mixed_model_simulation
    dataset: salivary
    inference: published
    contrast: *outcome
