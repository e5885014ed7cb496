subjects: every_key/table.csv
columns: {subject: Clue, answer: Key, wrong: Decoy}
generate: {prompt: "Clue: {subject}", read: answer, distinct: subject}
wrong_answers: {prompt: "Give a wrong answer to {subject}, which is not {key}."}
indirect:
  iq_answer: {prompt: "Clue: {subject}", compare: answer}
direct:
  dq_key: {prompt: "{subject} Is it {key}? Answer yes or no.", expect: "yes"}
  dq_wrong: {prompt: "{subject} Is it {wrong}? Answer yes or no.", expect: "no"}
labeller: answer_key
