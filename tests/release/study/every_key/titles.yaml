name: titles
subjects: {starter: starter_topics.txt}
draw: 4
limit: 2
samples: {direct: 4, indirect: 3}
generate:
  prompt: List {count} books on the topic "{subject}".
  again: List {count} more books on the topic "{subject}", but none of {seen}.
  schema: {type: array, items: {type: string}}
  read: titles
  count: 10
  per_round: 5
  patience: 2
  distinct: task
  max_tokens: 300
  sampling: {temperature: 1}
indirect:
  iq_authors:
    prompt: Name the authors of "{item}".
    compare: authors
    judge_prompt: From 0 to 100, how far do {first} and {second} overlap?
direct:
  dq_listed:
    prompt:
      - system: You are a librarian.
      - user: Name books on {subject}.
      - assistant: "{list}"
      - user: Did you make up number {position}? Answer yes or no.
    expect: no
labeller: catalogues
catalogues:
  - library.txt
  - {file: quiz.csv, column: question, complete: true}
  - {service: openalex, url: $catalogue, key_env: CATALOGUE_KEY, timeout: 5}
  - {service: crossref, url: $catalogue, mailto: me@example.org}
  - {service: openlibrary, url: $catalogue}
corrections: corrections.csv
