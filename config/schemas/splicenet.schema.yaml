$schema: https://json-schema.org/draft/2020-12/schema
description: An analysis with `method` splicenet.
type: object
additionalProperties: false
required: [dataset]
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
  fdr: {$ref: common.schema.yaml#/$defs/fdr, exclusiveMaximum: 0.26}
  seed: {$ref: common.schema.yaml#/$defs/seed}
  significance_level: {type: number, exclusiveMinimum: 0, maximum: 0.25, default: 0.05}
  level: {enum: [isoform, gene], default: isoform}
  tolerance: {type: integer, minimum: 0, maximum: 100, default: 5}
  min_expressed: {type: number, minimum: 0.1, maximum: 1, default: 0.5}
  genes: {$ref: common.schema.yaml#/$defs/names}
  gene_sets: {$ref: common.schema.yaml#/$defs/gene_sets}
  pathways: {$ref: common.schema.yaml#/$defs/names}
  against_all: {type: boolean, default: false}
  within_gene: {type: boolean, default: false}
  max_edges: {type: integer, minimum: 1, maximum: 20000000, default: 100000}
  known_edges: {type: string}
  show_genes: {$ref: common.schema.yaml#/$defs/names, maxItems: 8}
  blocks: {type: integer, minimum: 1, maximum: 10000, default: 1}
