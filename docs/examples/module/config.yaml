isoprism:
  datasets:
    cohort:
      source: {simulated: {patients: 10, genes: 600}}
  analyses:
    splicing:
      method: mixed_model
      dataset: cohort
      contrast: {column: tissue, case: tumor, control: normal}
      paired_by: patient
