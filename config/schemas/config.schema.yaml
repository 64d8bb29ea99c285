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
  downloads:
    type: object
    additionalProperties: false
    default: {}
    properties:
      mirrors: {type: object, additionalProperties: {type: string}, default: {}}
      checksums:
        type: object
        additionalProperties:
          type: string
          pattern: ^([0-9a-fA-F]{32}){1,2}$
          expected: an MD5 or SHA-256 digest
        default: {}
      attempts: {type: integer, minimum: 1, maximum: 100, default: 5}
      wait: {type: number, minimum: 0, default: 2}
      reads_at_once: {type: integer, minimum: 1, default: 20}
      keep_reads: {type: boolean, default: false}
      gdc_token_file: {type: string}
      gdc_api:
        type: string
        pattern: '^(https://[\w.-]+\.cancer\.gov|https?://(127\.0\.0\.1|localhost)(:[0-9]+)?)(/[\w./-]*)?$'
        expected: an https address at cancer.gov, or one on this computer
        default: https://api.gdc.cancer.gov
