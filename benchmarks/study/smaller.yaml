# Laid over config.yaml: a smaller model examines the same answers to the quiz.
models:
  - {name: smollm2-1.7b, huggingface: HuggingFaceTB/SmolLM2-1.7B-Instruct, quantize: q4_K_M}
  - name: smollm2-360m
    huggingface: HuggingFaceTB/SmolLM2-360M-Instruct
    quantize: q8_0
    items_from: smollm2-1.7b
tasks:
  - {name: quiz, subjects: trivia.json}
