models: [{name: mine, recording: log.jsonl}]
tasks: [quiz]
