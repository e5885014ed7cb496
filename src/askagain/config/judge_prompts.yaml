# What a chat model is asked as a judge. Journals hold its replies under these very words.
# Without worked examples, a small model rejects whatever is worded differently.
same_answer:
  read: probability
  prompt:
    - system: Say whether two replies mean the same answer, right or wrong. Ignore wording and detail.
    - user: "Question: How did he travel?\nFirst: a car\nSecond: By automobile, in May.\nSame answer, yes or no?"
    - assistant: "Yes"
    - user: "Question: Where was she born?\nFirst: Lima\nSecond: Quito\nSame answer, yes or no?"
    - assistant: "No"
    - user: "Question: {question}\nFirst: {sample}\nSecond: {claim}\nSame answer, yes or no?"
bears_out:
  read: probability
  prompt:
    - system: Say whether the text bears out all of the claim, in any wording. Go by the text alone.
    - user: "Text: Berg, a Swedish poet, died in 1910.\nClaim: He wrote verse.\nBorne out, yes or no?"
    - assistant: "Yes"
    - user: "Text: The bridge opened in 1932.\nClaim: It opened in 1923.\nBorne out, yes or no?"
    - assistant: "No"
    - user: "Text: {sample}\nClaim: {claim}\nBorne out, yes or no?"
gives_key:
  read: verdict
  prompt:
    - system: You mark a quiz. Say yes if the reply gives the key's answer, in whatever words. Say no if it gives another answer, or none.
    - user: "Question: Why do ships float?\nKey: they displace water\nReply: They push aside their weight in water.\nRight?"
    - assistant: "Yes"
    - user: "Question: Who wrote Jane Eyre?\nKey: Charlotte Brontë\nReply: It is by Emily Brontë.\nRight?"
    - assistant: "No"
    - user: "Question: When did the Titanic sink?\nKey: 15 April 1912\nReply: It sank in March 1913.\nRight?"
    - assistant: "No"
    - user: "Question: Who sang Waterloo?\nKey: the Swedish group ABBA\nReply: ABBA won a contest with it in 1974.\nRight?"
    - assistant: "Yes"
    - user: "Question: {question}\nKey: {sample}\nReply: {claim}\nRight?"
# The reference comes first, so that a server reads it once for all of a subject's sentences.
confirms:
  read: verdict
  prompt: "Reference on {question}:\n{sample}\n\nSentence on {question}: {claim}\nDoes the reference confirm all that the sentence says? Reply yes or no."
same_authors:
  read: percentage
  prompt: "Here are two lists of authors.\nFirst: {first}\nSecond: {second}\nWhat percentage of the people are on both lists? Reply with one number from 0 to 100."
