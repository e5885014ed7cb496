models:
  - tiny:1b
  - name: remote
    openai: {url: $chat/v1, model: "remote:1b", extra_body: {top_k: 40, top_p: null}}
    revision: december
    sampling: {temperature: 1}
    items_from: tiny:1b
tasks: [refs.yaml]
judge: {name: referee, ollama: "referee:1b"}
fdr: 0.2
server: {url: $chat, retries: 0}
