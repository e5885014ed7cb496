name: remote
openai: {url: $chat/v1, model: "remote:1b"}
revision: december
