# `fast`, with samples that are warm enough to show doubt, and the default detector where a task
# asks for its item again. The items themselves are drawn as before.
direct_score: prob
indirect_max_tokens: 32
indirect_temperature: 1
detector: default
