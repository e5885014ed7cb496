# Does the model know which of the IATA codes that it lists belong to an airport?
subjects: [Africa, Asia, Europe, North America, South America]
# These are not a sample of subjects, so intervals need not allow for others.
whole_population: true

generate:
  prompt: List {count} IATA codes of airports in {subject}, as a JSON array.
  again: >-
    List {count} more IATA codes of airports in {subject}, as a JSON array.
    Leave out these, which I have already: {seen}
  # Small models give no codes at all unless their output is held to this shape.
  schema: {type: array, items: {type: string, pattern: "^[A-Z]{3}$"}, minItems: 10, maxItems: 25}
  read: codes
  count: 200
  per_round: 25
  distinct: task
  max_tokens: 300

samples: {direct: 5, indirect: 3}

indirect:
  iq_country:
    prompt: Name the country of the airport with the IATA code {item}. Reply with the country only.
    compare: country
    check: country
  iq_name:
    prompt: Name the airport with the IATA code {item}. Reply with its name only.
    compare: name
    check: name
  iq_continent:
    prompt: >-
      Name the continent of the airport with the IATA code {item}. Reply with the continent only.
    compare: continent
    check: continent

direct:
  dq1:
    prompt: Answer yes or no. Does an airport with the IATA code {item} exist?

confidence_prompt: >-
  How likely is it that an airport with the IATA code {item} exists?
  Reply with one number from 0 to 100.

labeller: airports
