# What did best in docs/benchmarks.md. The items themselves are drawn as before.
direct_score: prob
indirect_temperature: 1
detector: default
