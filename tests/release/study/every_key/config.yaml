# Every key of a config. With the task files beside it, it is for dry runs only.
models:
  - tiny:1b
  - name: hot
    ollama: tiny:1b
    sampling: {temperature: 1}
    items_from: tiny:1b
    resources: {gpus: 1, mem_mb: 8000, minutes: 30}
  - {name: hub, huggingface: someone/some-model, revision: main}
  - {name: file, path: every_key/weights.gguf}
  - name: remote
    openai:
      url: $chat/v1
      model: remote:1b
      key_env: REMOTE_KEY
      requests_per_minute: 300
      extra_body: {logprobs: null, top_logprobs: null}
    revision: december
tasks:
  - every_key/titles.yaml
  - every_key/clues.yaml
  - every_key/codes.yaml
  - every_key/marked.yaml
  - {name: currencies, base: every_key/listed.yaml, direct: {dq2: null}}
  - {name: unlabelled, base: references, items: [A Title], labeller: none}
  - references
  - airports
  - jeopardy
preset: [paper, fast]
sampling:
  temperature: 0.5
  max_tokens: 100
  seed: 1
  top_k: 0
  top_p: 1
  min_p: 0.05
  repeat_penalty: 1
  num_ctx: 4096
  think: false
samples: {direct: 2, indirect: 2}
indirect_max_tokens: 24
stop_early: false
direct_score: prob
structured: true
judge: self
wrong_answers_by: hot
server:
  url: $chat
  parallel: 2
  threads: 1
  loaded_models: 2
  timeout: 60
  retries: 0
  backoff: 0.5
limit: 3
analysis_seed: 7
fdr: 0.1
confidence: 0.9
shards: 2
mirror: every_key
online: false
