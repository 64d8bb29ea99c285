$schema: https://json-schema.org/draft/2020-12/schema
description: An analysis with `method` qbglm.
type: object
additionalProperties: false
required: [dataset, contrast]
properties:
  method: {$ref: common.schema.yaml#/$defs/method}
  dataset: {$ref: common.schema.yaml#/$defs/dataset}
  contrast: {$ref: common.schema.yaml#/$defs/any_contrast}
  subset: {$ref: common.schema.yaml#/$defs/subset}
  paired_by: {$ref: common.schema.yaml#/$defs/paired_by}
  covariates: {$ref: common.schema.yaml#/$defs/names}
  categorical: {$ref: common.schema.yaml#/$defs/names}
  numeric: {$ref: common.schema.yaml#/$defs/names}
  inference: {$ref: common.schema.yaml#/$defs/inference}
  fdr: {$ref: common.schema.yaml#/$defs/fdr}
  seed: {$ref: common.schema.yaml#/$defs/seed}
  event_types: {type: array, items: {enum: [SE, MX, RI, A5, A3]}, uniqueItems: true, default: []}
  min_reads: {type: integer, minimum: 1, default: 1}
  min_share: {type: number, minimum: 0, maximum: 1, default: 0.35}
  min_delta_psi: {type: number, minimum: 0, maximum: 1, default: 0.1}
  repeat_within: {type: string}
  show_genes: {$ref: common.schema.yaml#/$defs/names, maxItems: 40}
  sashimi: {type: boolean, default: true}
  follow_up_fdr: {$ref: common.schema.yaml#/$defs/fdr, minimum: 0.001}
  gene_sets: {$ref: common.schema.yaml#/$defs/gene_sets}
  gene_set_names: {type: string}
  ontology: {type: string}
  namespace:
    enum: [biological_process, molecular_function, cellular_component]
    default: biological_process
  min_genes: {type: integer, minimum: 1, default: 10}
  max_genes: {type: integer, minimum: 1, default: 500}
  background: {enum: [tested, annotated], default: tested}
  motifs: {type: string}
  scanner: {enum: [builtin, fimo], default: builtin}
  motif_p: {type: number, exclusiveMinimum: 0, maximum: 0.01, default: 0.00067}
  motif_background:
    type: array
    items: {type: number, minimum: 0.01}
    minItems: 4
    maxItems: 4
    default: [0.25, 0.25, 0.25, 0.25]
  bootstrap_draws: {type: integer, minimum: 100, maximum: 1000000, default: 10000}
  protein_expression: {type: boolean, default: true}
  min_log2_fold_change: {type: number, minimum: 0, default: 1.5}
