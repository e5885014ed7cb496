subjects: {download: agrawal2024/acm_ccs_200.titles}
generate: {prompt: "List currency codes that come up in {subject}.", read: list}
indirect:
  iq_name: {prompt: "Name the currency {item}.", compare: name, check: name}
direct:
  dq2: {prompt: "Is {item} a currency? Answer yes or no."}
labeller: table
truth: {file: "package:pycountry/databases/iso4217.json", column: alpha_3, facts: {name: name}}
