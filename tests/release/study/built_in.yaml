# Laid over config.yaml. `referee` joined after `tiny:1b` had written the quiz's wrong answers.
models: [{name: referee, ollama: "referee:1b"}, "tiny:1b"]
tasks:
  - {name: quiz, base: jeopardy, subjects: quiz.csv, direct: {dq_gold: null}}
  - name: supplied
    base: airports
    items: codes.csv
    indirect: {iq_name: null, iq_continent: null}
    direct: {dq1: null}
  - {name: airports, limit: 1, generate: {count: 30}}
  - {name: references, subjects: topics.txt, limit: 1, catalogues: [library.txt]}
samples: {direct: 3, indirect: 2}
preset: fast
