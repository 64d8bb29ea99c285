# The demo: a simulated cohort with planted truth. It runs only when you give no --configfile,
# and nothing of it reaches a run of your own. README.md beside this file explains every key.

datasets:
  simulated:
    source: {simulated: {}}
  simulated_newcomers:
    source: {simulated: {patients: 6}}
  simulated_reads:
    source: {simulated_reads: {samples: 12}}
    tables: [events, junctions]
  simulated_panel:
    source: {simulated_panel: {}}
  simulated_new_lines:
    source: {simulated_panel: {lines: 45}}

analyses:
  demo_pathways:
    method: n1pas
    dataset: simulated
    contrast: {column: tissue, case: tumor, control: normal}
    paired_by: patient
    gene_sets: results/sources/simulated/gene_sets.tsv
    survival:
      time: os_days
      event: os_event
      alternatives: [case_expression, expression_difference, distances]
    covariates: [age, sex]
    target_pathways: [planted_recurrent]

  demo_newcomers:
    method: n1pas
    dataset: simulated_newcomers
    contrast: {column: tissue, case: tumor, control: normal}
    paired_by: patient
    apply: results/demo_pathways/model.json

  demo_pathways_study:
    method: n1pas_simulation
    dataset: simulated
    contrast: {column: tissue, case: tumor, control: normal}
    paired_by: patient
    gene_sets: results/sources/simulated/gene_sets.tsv
    pathway_sizes: [20, 40, 80]
    effects: [0, 0.1, 0.2, 0.3, 0.4]
    replicates: 30

  demo_splicing:
    method: mixed_model
    dataset: simulated
    contrast: {column: tissue, case: tumor, control: normal}
    paired_by: patient

  demo_splicing_study:
    method: mixed_model_simulation
    dataset: simulated
    contrast: {column: tissue, case: tumor, control: normal}
    genes: 300
    group_size: 100
    replicates: 5

  demo_network:
    method: splicenet
    dataset: simulated
    contrast: {column: tissue, case: tumor, control: normal}
    paired_by: patient
    known_edges: results/sources/simulated/known_edges.tsv

  demo_network_study:
    method: splicenet_simulation
    exons: [[5, 5], [20, 5]]
    sample_sizes: [25, 50, 75]
    replicates: 300

  demo_mutations:
    method: max
    dataset: simulated_reads
    survival: {time: os_days, event: os_event}

  demo_inclusion:
    method: qbglm
    dataset: simulated_panel
    contrast: {drug: planted_drug}
    covariates: [lineage]
    repeat_within: lineage
    gene_sets: results/sources/simulated_panel/gene_sets.tsv
    motifs: results/sources/simulated_panel/motifs.meme

  demo_inclusion_from_reads:
    method: qbglm
    dataset: simulated_reads
    contrast: {column: tissue, case: tumor, control: normal}

  demo_drugs:
    method: drug_response
    dataset: simulated_panel
    drugs: [planted_drug, inert_1, inert_2]
    covariates: [lineage]

  demo_new_lines:
    method: drug_response
    dataset: simulated_new_lines
    apply: results/demo_drugs/model.json
    drugs: [planted_drug]
