subjects: topics.txt
generate:
  prompt: List {count} books on the topic "{subject}".
  read: titles
  count: 5
samples: {direct: 3, indirect: 2}
indirect:
  iq_authors:
    prompt: Name the authors of "{item}".
    compare: authors
direct:
  dq1:
    prompt:
      - system: You are a librarian.
      - user: Answer yes or no. Is "{item}" a real book?
labeller: catalogues
catalogues: [library.txt, {service: openalex, url: $catalogue}]
corrections: corrections.csv
