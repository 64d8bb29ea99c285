# Simpson et al. (2021): splicing and the response to doxorubicin, from 11 TB of CCLE's reads. They are
# fetched a few lines at a time, and deleted once counted. See docs/studies.md.

datasets:
  ccle:
    source: {ccle: {reads: true, tables: []}, ctrp: {}}

analyses:
  doxorubicin_splicing:
    method: qbglm
    dataset: ccle
    inference: published
    contrast: {drug: doxorubicin}
    event_types: [SE]
    repeat_within: lineage
    gene_sets: go
    motifs: cisbp_rna
  doxorubicin_models:
    method: drug_response
    dataset: ccle
    inference: published
    drugs: [doxorubicin]
    event_types: [SE]
    bootstrap: 100
  all_drugs:
    method: drug_response
    dataset: ccle
    inference: published
    drugs: all
