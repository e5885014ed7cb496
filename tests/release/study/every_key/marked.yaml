items: every_key/table.csv
columns: {subject: Clue, text: Decoy, label: Mark}
direct:
  dq1: {prompt: "{subject} Is it {item}? Answer yes or no."}
labeller: none
