# Schissler et al. (2019): six TCGA cohorts of tumour and normal pairs. See docs/studies.md.

datasets:
  lusc: {source: {firehose: {cohort: LUSC, unit: tpm}}}
  luad: {source: {firehose: {cohort: LUAD, unit: tpm}}}
  prad: {source: {firehose: {cohort: PRAD, unit: tpm}}}
  thca: {source: {firehose: {cohort: THCA, unit: tpm}}}
  ucec: {source: {firehose: {cohort: UCEC, unit: tpm}}}
  blca: {source: {firehose: {cohort: BLCA, unit: tpm}}}

analyses:
  luad_pathways: &paper
    method: n1pas
    dataset: luad
    inference: published
    contrast: &tissues {column: tissue, case: tumor, control: normal}
    paired_by: patient
    gene_sets: kegg
    target_pathways: [hsa05223]
    # Pathways in cancer, and the colorectal, pancreatic, endometrial, prostate, thyroid, bladder,
    # small cell lung and non-small cell lung cancers.
    cancer_pathways: [hsa05200, hsa05210, hsa05212, hsa05213, hsa05215, hsa05216, hsa05219, hsa05222, hsa05223]
  lusc_pathways:
    <<: *paper
    dataset: lusc
    survival:
      time: os_days
      event: os_event
      alternatives: [case_expression, expression_difference, distances]
  prad_pathways: {<<: *paper, dataset: prad, target_pathways: [hsa05215]}
  thca_pathways: {<<: *paper, dataset: thca, target_pathways: [hsa05216]}
  ucec_pathways: {<<: *paper, dataset: ucec, target_pathways: [hsa05213]}
  blca_pathways: {<<: *paper, dataset: blca, target_pathways: [hsa05219]}
  n1pas_study:
    method: n1pas_simulation
    dataset: lusc
    inference: published
    contrast: *tissues
    paired_by: patient
    gene_sets: kegg
