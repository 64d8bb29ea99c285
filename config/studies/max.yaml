# Deng et al. (2022): mutant and wild-type expression in BeatAML. The reads need a GDC token, in
# GDC_TOKEN or in a file that `downloads: {gdc_token_file: ...}` names. See docs/studies.md.

datasets:
  beataml:
    source: {beataml: {slice_genes: &genes [FLT3, NPM1, TP53]}}

analyses:
  # The open calls have no FLT3 duplications, and only the likelihood can find them in the reads.
  beataml_mutants:
    method: max
    dataset: beataml
    genes: *genes
    discover_duplications: true
    split_by: flt3_itd
    survival: &survival {time: os_days, event: os_event}
  beataml_npm1_as_published:
    method: max
    dataset: beataml
    genes: [NPM1]
    model: max2
    inference: published
    split_by: flt3_itd
    survival: *survival
  max_study:
    method: max_simulation
    dataset: beataml
    genes: *genes
    compare: [salmon, max, max2]
