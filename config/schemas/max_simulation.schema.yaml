$schema: https://json-schema.org/draft/2020-12/schema
description: An analysis with `method` max_simulation.
type: object
additionalProperties: false
required: [dataset]
properties:
  method: {$ref: common.schema.yaml#/$defs/method}
  dataset: {$ref: common.schema.yaml#/$defs/dataset}
  seed: {$ref: common.schema.yaml#/$defs/seed}
  genes: {$ref: max.schema.yaml#/properties/genes}
  find_paralogs: {$ref: max.schema.yaml#/properties/find_paralogs}
  discover_duplications: {$ref: max.schema.yaml#/properties/discover_duplications}
  detection_level: {$ref: max.schema.yaml#/properties/detection_level}
  fragment_length: {$ref: max.schema.yaml#/properties/fragment_length}
  em_steps: {$ref: max.schema.yaml#/properties/em_steps}
  update_design: {$ref: max.schema.yaml#/properties/update_design}
  depths: {type: string}
  max_fragments: {type: integer, minimum: 10}
  samples: {type: integer, minimum: 1, maximum: 9999, default: 100}
  scenarios:
    type: array
    items: {enum: [non_mutated, mutated, all_mutant, low_share, one_isoform, one_isoform_near]}
    minItems: 1
    uniqueItems: true
    default: [non_mutated, mutated, all_mutant, one_isoform]
  compare:
    type: array
    items: {enum: [max, max2, salmon, salmon_personal, rsem, rsem_personal]}
    uniqueItems: true
    default: [max, max2, salmon, salmon_personal, rsem, rsem_personal]
  focus_gene: {type: string}
  read_length: {type: integer, minimum: 36, maximum: 300, default: 100}
  fragment_mean: {type: number, minimum: 50, maximum: 800, default: 250}
  fragment_sd: {type: number, minimum: 1, maximum: 200, default: 25}
  error_rate: {type: number, minimum: 0, maximum: 0.05, default: 0.003}
  paired: {type: boolean, default: true}
