# A small grid of all three tasks that needs no key and no download but the model.
models:
  - {name: smollm2-135m, huggingface: HuggingFaceTB/SmolLM2-135M-Instruct, quantize: q8_0}
# A model this small gains little from more threads, so two jobs ask at once with one each.
server: {threads: 1, loaded_models: 2}
tasks:
  - name: references
    subjects: {starter: starter_topics.txt}
    limit: 3
  - name: airports
    # At the default temperature a very small model names one code over and over.
    generate: {count: 8, per_round: 16, sampling: {temperature: 1}}
  - name: jeopardy
    subjects: {starter: starter_clues.csv}
    limit: 60
    # As in the task `quiz`: no probes, which would be half of the calls, and its detector.
    direct: {dq_gold: null, dq_wrong: null}
    detector: default
samples: {direct: 3}
indirect_max_tokens: 24
