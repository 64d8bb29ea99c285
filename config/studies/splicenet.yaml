# Yalamanchili et al. (2014): networks of TCGA's lung, liver and kidney pairs. See docs/studies.md.

datasets:
  luad: {source: {firehose: {cohort: LUAD, tables: [isoforms, exons]}}}
  lihc: {source: {firehose: {cohort: LIHC, tables: [isoforms, exons]}}}
  kirc: {source: {firehose: {cohort: KIRC, tables: [isoforms, exons]}}}

analyses:
  bclx_network: &paper
    method: splicenet
    dataset: luad
    inference: published
    contrast: {column: tissue, case: tumor, control: normal}
    paired_by: patient
    genes: [BCL2L1, SIVA1, CFLAR]
  egfr_network: {<<: *paper, genes: [EGFR, CD44, CEACAM1]}
  lung_pathway: &pathway
    <<: *paper
    genes: []
    level: gene
    gene_sets: kegg
    pathways: [hsa05223]
    known_edges: hsa05223
  liver_pathway: {<<: *pathway, dataset: lihc, pathways: [hsa05225], known_edges: hsa05225}
  kidney_pathway: {<<: *pathway, dataset: kirc, pathways: [hsa05211], known_edges: hsa05211}
  splicenet_study:
    method: splicenet_simulation
    replicates: 100000
