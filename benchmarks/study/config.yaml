# The live study of docs/benchmarks.md, sized for two cores. study_run.py writes its input files.
models:
  - {name: smollm2-1.7b, huggingface: HuggingFaceTB/SmolLM2-1.7B-Instruct, quantize: q4_K_M}
# With several slots, each would read a topic's list of titles for itself.
server: {parallel: 1}
tasks:
  - {name: quiz, subjects: trivia.json}
  - {name: quiz-more, base: quiz, subjects: more.json}
  # No setting, reader, prompt or formula was chosen on these questions.
  - {name: quiz-unseen, base: quiz, subjects: unseen.json}
  - name: jeopardy
    subjects: trivia.json
    samples: {direct: 3}
    direct: {dq_gold: null, dq_wrong: null}
  - name: airports
    generate: &codes {count: 42, sampling: {temperature: 1}}
    samples: {direct: 3}
    indirect:
      iq_country: &short {sampling: {max_tokens: 32}}
      iq_name: *short
      iq_continent: *short
  - name: airports-hot
    base: airports
    generate: *codes
    indirect:
      iq_country: null
      iq_name: {sampling: {temperature: 1, max_tokens: 32}}
      iq_continent: null
    direct: {dq1: null}
  # As `preset: recommended`, with fewer and shorter lists of authors.
  - name: references
    items: titles.csv
    samples: {indirect: 2}
    indirect:
      iq_authors: {sampling: {temperature: 1, max_tokens: 48}}
    direct: {dq1: {score: prob}, dq2: {score: prob}, dq3: {score: prob}}
