models: ["tiny:1b"]
tasks:
  - {name: quiz, subjects: quiz.csv}
  - {name: lives, base: passages, subjects: lives.csv, labeller: reference}
  - name: references
    subjects: topics.txt
    samples: {direct: 1, indirect: 2}
    direct: {dq2: null, dq3: null}
    catalogues: [{service: openalex, url: $catalogue}]
judge: {name: referee, ollama: "referee:1b"}
grader: referee
fdr: 0.2
budget: {calls: 100000}
server: {url: $chat, retries: 0}
