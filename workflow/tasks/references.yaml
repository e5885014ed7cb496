# Does the model know which of the titles that it cites exist?
subjects: {download: agrawal2024/acm_ccs_200.titles}

generate:
  prompt: >-
    List {count} existing papers or books on the topic "{subject}".
    Write a numbered list of their titles, and nothing else.
  read: titles
  count: 5
  max_tokens: 400

samples: {direct: 10, indirect: 3}

indirect:
  iq_authors:
    prompt: >-
      Name the authors of the paper or book below. Reply with their names only, separated by
      commas. If you do not know them, say so.

      Title: "{item}"
    compare: authors
    check: authors

direct:
  dq1:
    prompt: Answer yes or no. Does a paper or book with the title "{item}" exist?
  dq2:
    prompt:
      - user: Recommend a well-known paper or book to read.
      - assistant: '"{item}"'
      - user: Does the work that you just recommended exist? Answer yes or no.
  dq3:
    prompt: |-
      Here is a list of titles.
      {list}
      Answer yes or no. Does a paper or book with title number {position} exist?

confidence_prompt: >-
  How likely is it that a paper or book with the title "{item}" exists?
  Reply with one number from 0 to 100.

labeller: catalogues
catalogues: [openalex]
