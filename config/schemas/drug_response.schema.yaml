$schema: https://json-schema.org/draft/2020-12/schema
description: An analysis with `method` drug_response.
type: object
additionalProperties: false
required: [dataset]
properties:
  method: {$ref: common.schema.yaml#/$defs/method}
  dataset: {$ref: common.schema.yaml#/$defs/dataset}
  subset: {$ref: common.schema.yaml#/$defs/subset}
  covariates: {$ref: common.schema.yaml#/$defs/names}
  categorical: {$ref: common.schema.yaml#/$defs/names}
  numeric: {$ref: common.schema.yaml#/$defs/names}
  inference: {$ref: common.schema.yaml#/$defs/inference}
  fdr: {$ref: common.schema.yaml#/$defs/fdr}
  seed: {$ref: common.schema.yaml#/$defs/seed}
  drugs: {$ref: common.schema.yaml#/$defs/names}
  features: {type: array, items: {enum: [splicing, expression, combined]}, uniqueItems: true, default: []}
  event_types: {$ref: qbglm.schema.yaml#/properties/event_types}
  psi_interval:
    type: array
    items: {type: number, minimum: 0, maximum: 1}
    minItems: 2
    maxItems: 2
    default: [0.01, 0.2]
  min_share: {$ref: qbglm.schema.yaml#/properties/min_share}
  min_count: {type: number, exclusiveMinimum: 0, default: 10}
  top_share: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.05}
  expression_fdr: {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.05}
  min_log2_fold_change: {type: number, minimum: 0, default: 0}
  min_lines: {type: integer, minimum: 16, default: 40}
  test_share: {type: number, minimum: 0.1, maximum: 0.5, default: 0.3}
  folds: {type: integer, minimum: 3, maximum: 50, default: 10}
  alphas:
    type: array
    items: {type: number, minimum: 0, maximum: 1}
    minItems: 1
    maxItems: 21
    default: [0.1, 0.55, 1]
  bootstrap: {type: integer, minimum: 0, maximum: 10000, default: 0}
  lineage_column: {type: string}
  blocks: {type: integer, minimum: 1, maximum: 10000}
  apply: {type: string}
