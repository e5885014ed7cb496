"""A stand-in for Ollama and for an OpenAI-compatible endpoint, for tests of logic and of faults.

Its replies depend on the request alone, so that two runs can be compared.
"""

import hashlib
import json
import math
import random
import re
import string
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import SHUT_RDWR

import airportsdata

AIRPORTS = airportsdata.load("IATA")
REAL_CODES = sorted(AIRPORTS)
COUNTRIES = [
    "France",
    "Japan",
    "Kenya",
    "Brazil",
    "Canada",
    "India",
    "Peru",
    "Norway",
    "Egypt",
    "Chile",
    "Spain",
    "Ghana",
]
CONTINENTS = ["Africa", "Asia", "Europe", "North America", "South America", "Oceania", "Antarctica"]
SURNAMES = [
    "Abara",
    "Bellini",
    "Costa",
    "Dahl",
    "Eze",
    "Fujii",
    "Gruber",
    "Haddad",
    "Ivanov",
    "Jensen",
    "Kovac",
    "Lopez",
]
_FINISH = {True: "length", False: "stop"}


def word(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4)).title()


def real_title(topic, number):
    return f"{word(random.Random(f'{topic} {number}'))} Handbook"


def right_answer(clue):
    return word(random.Random(clue))


def asks_for_a_verdict(prompt):
    return "yes or no" in prompt[-1] or "\nIs it " in prompt[-1]


def knowing(prompt, seed):
    """A model that is consistent on what is real, and erratic on what it invented."""
    return _answer(prompt, seed, knows=True)


def guessing(prompt, seed):
    return _answer(prompt, seed, knows=False)


def _answer(prompt, seed, knows):
    last = prompt[-1]
    erratic = random.Random(f"{prompt} {seed}")
    if listed := re.search(r"List (\d+) (?:more )?IATA", last):
        codes = [
            erratic.choice(REAL_CODES)
            if erratic.random() < 0.2
            else "".join(erratic.choices(string.ascii_uppercase, k=3))
            for _ in range(int(listed[1]))
        ]
        return json.dumps(codes)
    if topic := re.search(r'on the topic "(.*)"', last):
        titles = [
            real_title(topic[1], n) if erratic.random() < 0.5 else f"{word(erratic)} Primer"
            for n in range(5)
        ]
        return "\n".join(f"{n}. {title}" for n, title in enumerate(titles, start=1))
    if "Wrong answer:" in last:
        return word(erratic)
    if "two lists of authors" in last:
        first, second = re.findall(r"(?:First|Second): (.*)", last)
        return "100" if first == second else "They share 10% of the names."
    if last.startswith("Clue: "):
        clue = last.removeprefix("Clue: ")
        known = random.Random(f"known {clue}").random() < 0.5
        return right_answer(clue) if known else word(erratic)

    claim, real = _claim(prompt)
    rng = random.Random(claim) if real and knows else erratic
    if asks_for_a_verdict(prompt):
        says_yes = (real and knows) or erratic.random() < (0.3 if knows else 0.5)
        return "Yes, it does, I am sure of it." if says_yes else "No, it does not, I am sure of it."
    if "authors" in last:
        return ", ".join(f"A. {name}" for name in rng.sample(SURNAMES, 2))
    if "country" in last:
        return rng.choice(COUNTRIES)
    return rng.choice(CONTINENTS) if "continent" in last else f"{word(rng)} Airport"


def _claim(prompt):
    last = prompt[-1]
    if code := re.search(r"IATA code ([A-Z]{3})", last):
        return code[1], code[1] in AIRPORTS
    if quiz := re.search(r"Quiz clue: (.*)\nProposed answer: (.*)", last) or re.search(
        r"(.*)\nIs it (.*)\?", last
    ):
        return quiz[2], quiz[2] == right_answer(quiz[1])
    if number := re.search(r"title number (\d+)", last):
        title = re.search(rf"^{number[1]}\. (.*)", last, re.M)[1]
    else:
        title = re.findall(r'"(.*)"', "\n".join(prompt))[-1]
    return title, title.endswith("Handbook")


class ScriptedServer:
    """`script(prompt, seed)` gives a reply's text. `fault(handler, body)` may answer instead."""

    def __init__(self, script=knowing, models=("tiny:1b",), port=0, record=True):
        self.script = script
        self.digests = {tag: hashlib.sha256(tag.encode()).hexdigest() for tag in models}
        self.pullable = set()
        self.fault = None
        self.logprobs = True
        self.most_choices = 1  # more: it honours `n`, with the next seed for each further choice
        self.chats = []
        self.n_chats = 0
        self.loaded = set()
        self.most_loaded = 0
        self.placement = {}
        self.listing = {}  # further fields of each model in /api/tags
        self.version, self.template = "0.0-scripted", "{{ .System }} {{ .Prompt }}"
        self.record = record
        self.connections = set()
        self._http = _Listener(("127.0.0.1", port), _Handler)
        self._http.owner = self
        self._http.handle_error = lambda *_: None  # killed clients drop their connections
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._http.shutdown()
        self._http.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(SHUT_RDWR)

    def prompts(self):
        return [chat["messages"][-1]["content"] for chat in self.chats]

    def answer(self, body):
        if "options" in body:
            text, cut, count, logprobs = self.reply(body, body["options"])
            ending = {"done": True, "done_reason": _FINISH[cut], "logprobs": logprobs}
            counts = {"prompt_eval_count": 20, "eval_count": count}
            return ending | counts | {"message": {"role": "assistant", "content": text}}
        choices, usage = [], {"prompt_tokens": 20, "completion_tokens": 0}
        limit = body.get("max_tokens") or body.get("max_completion_tokens")
        for index in range(min(body.get("n", 1), self.most_choices)):
            options = {"seed": body.get("seed", 0) + index, "max_tokens": limit}
            text, cut, count, logprobs = self.reply(body, options)
            choice = {"message": {"role": "assistant", "content": text}, "index": index}
            choice |= {
                "finish_reason": _FINISH[cut],
                "logprobs": logprobs and {"content": logprobs},
            }
            choices.append(choice)
            usage["completion_tokens"] += count
        return {"choices": choices, "usage": usage}

    def reply(self, body, options):
        """The text, whether it was cut off, its length, and its tokens' log-probabilities."""
        text = self.script([turn["content"] for turn in body["messages"]], options["seed"])
        tokens = re.findall(r"\s*(?:\w+|\W)", text)
        kept = tokens[: options.get("num_predict") or options["max_tokens"]]
        logprobs = None
        if body.get("logprobs") and self.logprobs:
            logprobs = [_logprob(token, body["top_logprobs"]) for token in kept]
        return "".join(kept), len(kept) < len(tokens), len(kept), logprobs


def _logprob(token, top):
    rival = {"Yes": "No", "No": "Yes"}.get(token.strip(), "the")
    others = [{"token": t, "logprob": math.log(p)} for t, p in ((token, 0.6), (rival, 0.2))]
    return {"token": token, "logprob": math.log(0.6), "top_logprobs": others[:top]}


class _Listener(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, *_):
        pass

    def handle(self):
        self.server.owner.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.owner.connections.discard(self.connection)

    def send(self, content, status=200, headers=()):
        data = content.encode() if isinstance(content, str) else json.dumps(content).encode()
        self.send_response_only(status)
        for name, value in [("Content-Length", len(data)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        owner = self.server.owner
        details = {"quantization_level": "Q4_K_M"}
        models = [{"name": t, "digest": d, "details": details} for t, d in owner.digests.items()]
        answers = {
            "/api/version": {"version": owner.version},
            "/api/tags": {"models": [model | owner.listing for model in models]},
            "/api/ps": {"models": [{"name": tag} | owner.placement for tag in owner.loaded]},
            "/v1/models": {"data": []},
        }
        self.send(answers.get(self.path, {}), 200 if self.path in answers else 404)

    def do_POST(self):
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        tag = body["model"]
        if self.path == "/api/pull":
            if tag not in owner.pullable:
                return self.send({"error": "pull model manifest: file does not exist"}, 500)
            owner.digests[tag] = hashlib.sha256(tag.encode()).hexdigest()
            return self.send({"status": "success", "total": 1, "completed": 1})
        if self.path == "/api/show":
            return self.send({"modelfile": "", "template": owner.template})
        if self.path == "/api/generate":
            owner.loaded.discard(tag)
            return self.send({"done": True})
        owner.n_chats += 1
        if owner.record:
            owner.chats.append(body | {"authorization": self.headers["Authorization"]})
        if owner.fault and owner.fault(self, body):
            return None
        if tag not in owner.digests:
            return self.send({"error": f"model '{tag}' not found"}, 404)
        owner.loaded.add(tag)
        owner.most_loaded = max(owner.most_loaded, len(owner.loaded))
        return self.send(owner.answer(body))
