$schema: https://json-schema.org/draft/2020-12/schema
description: The top level. Each dataset and each analysis has a schema of its own.
type: object
additionalProperties: false
properties:
  datasets:
    description: It names the data that exist.
    type: object
    default: {}
  analyses:
    description: It says which method runs on which dataset.
    type: object
    default: {}
