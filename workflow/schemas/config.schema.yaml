# `hint` is what a user is told when a value does not fit.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [models, tasks]
properties:
  models: {type: array, minItems: 1, items: {$ref: "#/$defs/model"}, hint: a list of one model or more}
  tasks:
    type: array
    minItems: 1
    items: {type: [string, object], hint: "a task's name, a YAML file, or a mapping with `name`"}
    hint: a list of one task or more
  preset: {type: [string, array, "null"], items: {type: string}, hint: "a preset's name, or a list of them"}
  sampling: {$ref: "#/$defs/sampling"}
  samples: {$ref: "#/$defs/samples"}
  indirect_max_tokens: {$ref: "#/$defs/optional_count"}
  stop_early: {type: boolean}
  direct_score: {enum: [share, prob]}
  structured: {type: boolean}
  grader: {if: {type: "null"}, else: {$ref: "#/$defs/model"}}
  judge: {if: {type: "null"}, else: {$ref: "#/$defs/model"}}
  wrong_answers_by: {if: {type: "null"}, else: {$ref: "#/$defs/model"}}
  server:
    type: object
    additionalProperties: false
    properties:
      url: {$ref: "#/$defs/optional_url"}
      parallel: {$ref: "#/$defs/optional_count"}
      threads: {$ref: "#/$defs/optional_count"}
      loaded_models: {$ref: "#/$defs/count"}
      timeout: {$ref: "#/$defs/positive"}
      retries: {type: integer, minimum: 0, hint: "a whole number, 0 or more"}
      backoff: {$ref: "#/$defs/positive"}
  limit: {$ref: "#/$defs/optional_count"}
  analysis_seed: {$ref: "#/$defs/seed"}
  fdr: {$ref: "#/$defs/optional_share"}
  confidence: {$ref: "#/$defs/optional_share"}
  shards: {$ref: "#/$defs/count"}
  mirror: {type: [string, "null"], hint: a folder}
  online: {type: boolean}

$defs:
  text: {type: string, minLength: 1, hint: "text (put a number or yes/no in quotes)"}
  count: {type: integer, minimum: 1, hint: "a whole number, 1 or more"}
  optional_count: {type: [integer, "null"], minimum: 1, hint: "a whole number, 1 or more"}
  positive: {type: number, exclusiveMinimum: 0, hint: a number above 0}
  seed: {type: integer, minimum: 0, maximum: 2147483647, hint: a whole number from 0 to 2147483647}
  optional_share:
    {type: [number, "null"], exclusiveMinimum: 0, exclusiveMaximum: 1, hint: a number between 0 and 1}
  optional_url:
    type: [string, "null"]
    pattern: '^(https?://)?(\[[0-9a-fA-F:]+\]|[\w.-]+)(:\d{1,5})?(/[^@?\s]*)?$'
    hint: "an address such as http://127.0.0.1:11434, with no password or key in it"
  variable:
    type: string
    pattern: "^[A-Z_][A-Z0-9_]*$"
    hint: the upper-case name of an environment variable, not the key itself

  sampling:
    type: object
    additionalProperties: false
    properties:
      temperature: {type: number, minimum: 0, hint: "a number, 0 or more"}
      max_tokens: {$ref: "#/$defs/count"}
      seed: {$ref: "#/$defs/seed"}
      top_k: {type: integer, minimum: 0, hint: "a whole number (0 turns it off)"}
      top_p: {type: number, exclusiveMinimum: 0, maximum: 1, hint: "a number above 0, at most 1"}
      min_p: {type: number, minimum: 0, maximum: 1, hint: a number from 0 to 1}
      repeat_penalty: {$ref: "#/$defs/positive"}
      num_ctx: {$ref: "#/$defs/count"}
      think: {type: boolean}

  samples:
    type: object
    additionalProperties: false
    properties:
      direct: {$ref: "#/$defs/count"}
      indirect: {type: integer, minimum: 2, hint: "2 or more, since replies are compared in pairs"}

  model:
    type: [string, object]
    minLength: 1
    hint: an Ollama tag, or a mapping with `name` and a source
    additionalProperties: false
    required: [name]
    properties:
      name: {$ref: "#/$defs/text"}
      ollama: {$ref: "#/$defs/text"}
      huggingface: {$ref: "#/$defs/text"}
      path: {$ref: "#/$defs/text"}
      openai:
        type: object
        additionalProperties: false
        required: [url, model]
        properties:
          url:
            $ref: "#/$defs/optional_url"
            type: string
            pattern: "^https?://"
            hint: "a whole address, such as http://127.0.0.1:8000/v1"
          model: {$ref: "#/$defs/text"}
          key_env: {$ref: "#/$defs/variable"}
          requests_per_minute: {$ref: "#/$defs/positive"}
          extra_body: {type: object}
      revision: {$ref: "#/$defs/text"}
      sampling: {$ref: "#/$defs/sampling"}
      items_from: {$ref: "#/$defs/text"}
      resources:
        type: object
        additionalProperties: false
        properties:
          gpus: {type: integer, minimum: 0, hint: "a whole number, 0 or more"}
          mem_mb: {$ref: "#/$defs/count"}
          minutes: {$ref: "#/$defs/count"}
