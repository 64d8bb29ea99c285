$schema: https://json-schema.org/draft/2020-12/schema
description: One dataset.
type: object
additionalProperties: false
properties:
  samples: {type: string}
  reference:
    type: object
    additionalProperties: false
    default: {}
    shorthand: name
    properties:
      name: {type: string}
      genome: {type: string}
      annotation: {type: string}
      transcripts: {type: string}
  trim: {type: boolean, default: false}
  tables:
    type: array
    items: {enum: [isoforms, genes, exons, events, junctions]}
    default: []
  isoforms:
    type: object
    default: {}
    additionalProperties: false
    properties:
      table: {$ref: common.schema.yaml#/$defs/table}
      unit: {$ref: common.schema.yaml#/$defs/unit}
      log: {$ref: common.schema.yaml#/$defs/log}
      gene_column: {type: string}
      gene_map: {type: string}
  genes: &matrix
    type: object
    additionalProperties: false
    required: [table]
    properties:
      table: {$ref: common.schema.yaml#/$defs/table}
      unit: {$ref: common.schema.yaml#/$defs/unit}
      log: {$ref: common.schema.yaml#/$defs/log}
  exons: *matrix
  events:
    type: object
    additionalProperties: false
    default: {}
    properties:
      table: {type: string}
      rmats: {type: array, items: {type: string}, minItems: 1}
      samples_1: {$ref: common.schema.yaml#/$defs/names}
      samples_2: {$ref: common.schema.yaml#/$defs/names}
      miso: {type: string}
      star: {type: string}
      psi: {enum: [junctions, exon_bodies], default: junctions}
      min_anchor: {type: integer, minimum: 1, default: 1}
      unannotated: {type: boolean, default: false}
      min_reads: {type: integer, minimum: 1, default: 5}
      min_samples: {type: integer, minimum: 1, default: 2}
      max_shift: {type: integer, minimum: 1, default: 100}
  mutations: {type: array, items: {type: string}, minItems: 1, uniqueItems: true}
  drug_response: {type: string}
  id_columns:
    type: object
    additionalProperties: false
    default: {}
    properties:
      mutations: {type: string}
      drug_response: {type: string}
  source:
    type: object
    additionalProperties: false
    minProperties: 1
    properties:
      firehose:
        type: object
        additionalProperties: false
        shorthand: cohort
        required: [cohort]
        properties:
          cohort:
            description: It is TCGA's name for the cancer, such as LUSC.
            type: string
            upper: true
            pattern: ^[A-Z]{2,8}$
            expected: a name of TCGA's, such as LUSC
          tables:
            type: array
            items: {enum: [isoforms, genes, exons, junctions]}
            minItems: 1
            default: [isoforms]
          unit: {enum: [normalized_counts, counts, tpm], default: normalized_counts}
          platform: {enum: [illuminahiseq, illuminaga], default: illuminahiseq}
      toil:
        type: object
        additionalProperties: false
        shorthand: cohort
        required: [cohort]
        properties:
          cohort:
            description: It is a name such as LUSC or TARGET-AML.
            type: string
            upper: true
            pattern: ^([A-Z]{2,4}|TARGET-(ALL|AML|AML-IF|NBL|WT|CCSK|RT))$
            expected: a name of TCGA's, such as LUSC, or TARGET- with ALL, AML, AML-IF, NBL, WT, CCSK or RT
          unit: {enum: [tpm, counts], default: tpm}
      beataml:
        type: object
        additionalProperties: false
        properties:
          slice_genes: {$ref: common.schema.yaml#/$defs/names}
          whole_reads: {type: boolean, default: false}
          samples: {$ref: common.schema.yaml#/$defs/names}
      ena:
        type: object
        additionalProperties: false
        shorthand: project
        required: [project]
        properties:
          project:
            description: It is an accession, such as PRJNA523380.
            type: string
            upper: true
            pattern: ^[A-Z]{3,6}[0-9]+$
            expected: an accession, such as PRJNA523380
          sample_column:
            enum: [sample_alias, sample_accession, sample_title, run_accession]
            default: sample_alias
          samples: {$ref: common.schema.yaml#/$defs/names}
      ccle:
        type: object
        additionalProperties: false
        properties:
          tables: {type: array, items: {enum: [isoforms, genes]}, default: [genes]}
          reads: {type: boolean, default: false}
          samples: {$ref: common.schema.yaml#/$defs/names}
      ctrp: {type: object, additionalProperties: false, properties: {}}
      simulated:
        description: It describes a simulated cohort; {} takes the defaults.
        type: object
        additionalProperties: false
        properties:
          patients: {type: integer, minimum: 1, maximum: 2000, default: 40}
          genes: {type: integer, minimum: 500, maximum: 60000, default: 3000}
          gene_sets: {type: integer, minimum: 3, maximum: 20000, default: 200}
          seed: {$ref: common.schema.yaml#/$defs/seed}
      simulated_panel:
        type: object
        additionalProperties: false
        properties:
          lines: {type: integer, minimum: 6, maximum: 999, default: 240}
          genes: {type: integer, minimum: 50, maximum: 999, default: 600}
          seed: {$ref: common.schema.yaml#/$defs/seed}
      simulated_reads:
        type: object
        additionalProperties: false
        properties:
          samples: {type: integer, minimum: 1, maximum: 1000, default: 6}
          genes: {type: integer, minimum: 1, maximum: 999, default: 40}
          depth: {type: integer, minimum: 1, maximum: 10000, default: 300}
          seed: {$ref: common.schema.yaml#/$defs/seed}
