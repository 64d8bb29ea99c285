$schema: https://json-schema.org/draft/2020-12/schema
description: Keys that several schemas share.
$defs:
  method:
    type: string
  dataset:
    description: It names one of the config's datasets.
    type: string
  contrast:
    description: "It names the groups, as in {column: tissue, case: tumor, control: normal}."
    type: object
    additionalProperties: false
    required: [column, case, control]
    properties:
      column: {type: string, description: It names a column of the sample sheet.}
      case: {type: [string, number, boolean], description: It is that column's value for cases.}
      control: {type: [string, number, boolean], description: It is that column's value for controls.}
  any_contrast:
    description: "It names the groups, as in {column: tissue, case: tumor, control: normal}."
    type: object
    additionalProperties: false
    properties:
      column: {type: string}
      case: {type: [string, number, boolean]}
      control: {type: [string, number, boolean]}
      time: {type: string}
      event: {type: string}
      drug: {type: string}
      within: {type: number, exclusiveMinimum: 0}
  subset:
    type: object
    additionalProperties: {type: [array, string, number, boolean], minItems: 1}
    default: {}
  paired_by:
    description: It names the sheet's column of patients.
    type: string
  names:
    type: array
    items: {type: string}
    uniqueItems: true
    default: []
  inference: {enum: [calibrated, published], default: calibrated}
  fdr: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, default: 0.05}
  seed: {type: integer, minimum: 0, default: 1}
  gene_sets:
    description: It names a GMT file, or a table of set and gene.
    type: string
  table:
    description: It names the matrix's file.
    type: string
  unit: {enum: [counts, normalized_counts, tpm, fpkm, log]}
  log:
    type: object
    additionalProperties: false
    default: {}
    properties:
      base: {type: number, exclusiveMinimum: 1, default: 2}
      offset: {type: number, minimum: 0, default: 1}
