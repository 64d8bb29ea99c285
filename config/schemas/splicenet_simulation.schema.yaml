$schema: https://json-schema.org/draft/2020-12/schema
description: An analysis with `method` splicenet_simulation. It needs no dataset.
type: object
additionalProperties: false
required: [method]
properties:
  method: {$ref: common.schema.yaml#/$defs/method}
  dataset: {$ref: common.schema.yaml#/$defs/dataset}
  seed: {$ref: common.schema.yaml#/$defs/seed}
  significance_level: {$ref: splicenet.schema.yaml#/properties/significance_level}
  exons:
    type: array
    items: {type: array, items: {type: integer, minimum: 1, maximum: 200}, minItems: 2, maxItems: 2}
    minItems: 1
    maxItems: 12
    uniqueItems: true
    default: [[5, 5], [20, 20], [20, 5]]
  sample_sizes:
    type: array
    items: {type: integer, minimum: 10, maximum: 1000}
    minItems: 1
    uniqueItems: true
    default: [25, 50, 75, 100]
  effects:
    type: array
    items: {type: number, exclusiveMinimum: 0}
    minItems: 1
    maxItems: 6
    uniqueItems: true
    default: [0.2, 0.4, 0.6]
  replicates: {type: integer, minimum: 10, maximum: 1000000, default: 10000}
