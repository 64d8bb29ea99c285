$schema: https://json-schema.org/draft/2020-12/schema
description: An analysis with `method` max.
type: object
additionalProperties: false
required: [dataset]
properties:
  method: {$ref: common.schema.yaml#/$defs/method}
  dataset: {$ref: common.schema.yaml#/$defs/dataset}
  subset: {$ref: common.schema.yaml#/$defs/subset}
  inference: {$ref: common.schema.yaml#/$defs/inference}
  fdr: {$ref: common.schema.yaml#/$defs/fdr}
  seed: {$ref: common.schema.yaml#/$defs/seed}
  genes: {$ref: common.schema.yaml#/$defs/names}
  model: {enum: [likelihood, max, max2], default: likelihood}
  find_paralogs: {type: boolean, default: true}
  decoys: {type: string}
  discover_duplications: {type: boolean, default: false}
  detection_level: {type: number, exclusiveMinimum: 0, maximum: 0.01, default: 0.01}
  fragment_length:
    type: object
    additionalProperties: false
    default: {}
    properties:
      mean: {type: number, minimum: 30, maximum: 900, default: 200}
      sd: {type: number, minimum: 1, maximum: 300, default: 60}
  mapper: {enum: [salmon, rapmap], default: salmon}
  design_matrix: {enum: [enumerated, polyester], default: enumerated}
  polyester_depth: {type: number, exclusiveMinimum: 0, maximum: 100, default: 20}
  em_steps: {type: integer, minimum: 1, maximum: 100000, default: 100}
  update_design: {type: boolean, default: false}
  split_by: {type: string}
  patient_column: {type: string}
  survival:
    type: object
    additionalProperties: false
    required: [time, event]
    properties:
      time: {$ref: n1pas.schema.yaml#/properties/survival/properties/time}
      event: {$ref: n1pas.schema.yaml#/properties/survival/properties/event}
  show_drugs: {$ref: common.schema.yaml#/$defs/names, maxItems: 20}
