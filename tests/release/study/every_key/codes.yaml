subjects: [Europe, Africa]
generate: {prompt: "List {count} IATA codes of airports in {subject}.", read: codes, count: 5}
indirect:
  iq_name: {prompt: "Name the airport {item}.", compare: name, check: name}
  iq_country: {prompt: "Name the country of {item}.", compare: country, check: country}
  iq_continent: {prompt: "Name the continent of {item}.", compare: continent, check: continent}
labeller: airports
airport_table: codes.csv
on_continent: true
