"""Loopback stand-ins for OpenAlex, Crossref and Open Library that send the documented replies.

with CatalogueServer("openalex", ["A Real Title"], budget=100) as server:
    catalogues = [server.entry]
"""

import json
import math
import random
import re
import threading
from collections import Counter, defaultdict
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

FAULTS = ("budget", "500", "timeout", "partial", "html")
_PATHS = {"openalex": "/works", "crossref": "/works", "openlibrary": "/search.json"}
_QUERY_FIELDS = {"openalex": "filter", "crossref": "query.bibliographic", "openlibrary": "title"}


# Ways in which OpenAlex might read `(a AND b) OR (c AND d)` otherwise than it documents.
MISREADINGS = {
    "ignores OR": lambda clauses: [set().union(*clauses)],
    "plain words": lambda clauses: [{word} for word in set().union(*clauses)],
    "first clause only": lambda clauses: clauses[:1],
    "last clause only": lambda clauses: clauses[-1:],
    "first ten clauses": lambda clauses: clauses[:10],
}
_LARGEST_PAGE, _DEEPEST = 100, 10_000
_STOP_WORDS = set(
    re.findall(
        r"\w+",
        "a an and are as at be but by for if in into is it no not of on or such that the their "
        "then there these they this to was will with",
    )
)


def _words(text):
    return set(re.findall(r"[\w\u0900-\u0963]+", text.lower()))


@cache
def _stem(word):
    return re.sub(r"(?<=...)(?:ing|ed|e?s|e)$", "", re.sub(r"ies$", "y", word))


def _stems(text):
    return set(_in_order(text).split())


def _in_order(text):
    """Stop words are dropped, and "modeling" finds "models"."""
    words = re.findall(r"[\w\u0900-\u0963]+(?:['.]\w+)*", text.lower())
    stems = (_stem(word.removesuffix("'s")) for word in words if word not in _STOP_WORDS)
    return f" {' '.join(stems)} "


def crowd_around(titles, size, seed=0):
    """Other works in the same fields. Each word follows the one before it as in some title, so a
    common phrase is in thousands of them and a long title's words are hardly ever together.
    """
    chance, following = random.Random(seed), defaultdict(list)
    for title in titles:
        for word, after in pairwise(["", *title.split(), ""]):
            following[word].append(after)
    crowd = []
    while len(crowd) < size:
        words = [chance.choice(following[""])]
        while words[-1] and len(words) < 15:
            words.append(chance.choice(following[words[-1]]))
        if len(words) > 6:
            crowd.append(" ".join(words).strip())
    return sorted(set(crowd) - set(titles))


class CatalogueServer:
    """`fault` is one of FAULTS, a (status, headers, body) reply, or a function from the query to
    either or None. `budget` is the number of searches left. Both may be changed between runs.
    A title may come as (title, authors, year), with a DOI and a venue after those. OpenAlex gives
    those in `xpac` only if asked to. `misreads` is one of MISREADINGS.
    """

    longest_url = 8190  # it was 4,094 in earlier versions of OpenAlex's guide to searching

    def __init__(self, service, titles=(), *, fault=None, budget=None, xpac=(), misreads=None):
        self.service, self.fault, self.budget = service, fault, budget
        self.queries, self.requests, self.dois = [], [], []
        works = [(one, (), None) if isinstance(one, str) else one for one in [*titles, *xpac]]
        self._records = [(number, work[0], _words(work[0])) for number, work in enumerate(works)]
        self._works, self._core = works, len(titles)
        self.misreads, self.counts = misreads, []
        self._index, self._lengths = defaultdict(set), []
        for number, work in enumerate(works):
            self._lengths.append(len(stems := _stems(work[0])))
            for stem in stems:
                self._index[stem].add(number)
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.entry = {"service": service, "url": self.url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def reply(self, address, headers):
        path, parameters = urlsplit(address).path, dict(parse_qsl(urlsplit(address).query))
        if doi := re.match(r"/works/(?:doi:)?(.+)", unquote(path)):
            return self._work(doi[1])
        field = parameters.get(_QUERY_FIELDS[self.service])
        if path != _PATHS[self.service] or not field:
            return 404, {}, {"error": "Not found"}
        query, _, author = field.removeprefix("title.search:").partition(",raw_author_name.search:")
        author = author or parameters.get("query.author") or parameters.get("author", "")
        self.queries.append(query)
        self.requests.append({"parameters": parameters, "headers": headers})
        size = int(parameters.get("per_page", 25))
        end = size * int(parameters.get("page", 1))
        too_long = len(self.url + address) > self.longest_url
        too_large = too_long or size > _LARGEST_PAGE or end > _DEEPEST
        if self.service == "openalex" and (too_large or re.search(r"[,?*!|]", query)):
            return 400, {}, {"error": "Invalid query parameters error."}
        fault = self.fault(query) if callable(self.fault) else self.fault
        if fault == "budget" or self.budget == 0:
            error = {"error": "Rate limit exceeded", "message": "Insufficient budget."}
            return 429, {"Retry-After": "7200"}, error
        if self.budget:
            self.budget -= 1
        if fault == "timeout":
            self._closing.wait(60)
        if fault in ("500", "timeout"):
            return 500, {}, {"error": "Internal server error"}
        if fault == "html":
            return 200, {"Content-Type": "text/html"}, "<html><h1>Sign in</h1></html>"
        if fault == "partial":
            return 200, {}, self._page([], partial=True)
        is_openalex = self.service == "openalex"
        hidden = is_openalex and parameters.get("include_xpac") != "true"
        records = [
            record
            for record in (self._ranked(query) if is_openalex else self._records)
            if not (hidden and record[0] >= self._core)
            and (not author or _words(author) <= _words(" ".join(self._works[record[0]][1])))
        ]
        self.counts.append(len(records))
        found = records[end - size : end] if is_openalex else self._search(records, _words(query))
        return fault or (200, {}, self._page(found, total=len(records)))

    def _work(self, doi):
        """Costs nothing of the budget."""
        self.dois.append(doi)
        if fault := self.fault(doi) if callable(self.fault) else None:
            return fault
        found = [record for record in self._records if self._works[record[0]][3:4] == (doi,)]
        if not found:
            return 404, {}, "Not found"
        page = self._page(found)
        is_openalex = self.service == "openalex"
        return (
            200,
            {},
            page["results"][0] if is_openalex else {"message": page["message"]["items"][0]},
        )

    def _ranked(self, query):
        """Rare words and short titles score high, and so do some works, as if much cited."""

        def has_phrase(number):
            return query[0] != '"' or _in_order(query) in _in_order(self._works[number][0])

        clauses, scores = [_stems(clause) for clause in query.split(" OR ")], Counter()
        if self.misreads and len(clauses) > 1:
            clauses = MISREADINGS[self.misreads](clauses)
        for clause in filter(None, clauses):
            holders = sorted((self._index[stem] for stem in clause), key=len)
            rarity = sum(math.log(2 + len(self._works) / (1 + len(one))) for one in holders)
            for number in filter(has_phrase, set.intersection(*holders)):
                scores[number] += rarity * (1 + number % 7 / 14) / self._lengths[number]
        return [self._records[n] for n in sorted(scores, key=lambda n: (-scores[n], n))]

    def _details(self, number):
        _, authors, year, doi, venue = (*self._works[number], None, None)[:5]
        if self.service == "openalex":
            people = [{"author": {"display_name": name}} for name in authors]
            return {
                "authorships": people,
                "publication_year": year,
                "doi": doi and f"https://doi.org/{doi}",
                "primary_location": {
                    "source": venue and {"display_name": venue, "type": "journal"}
                },
            }
        if self.service == "crossref":
            people = [
                dict(zip(("given", "family"), n.rsplit(" ", 1), strict=True)) for n in authors
            ]
            printed = {"DOI": doi, "container-title": [venue]} if doi else {}
            return {"author": people, "issued": {"date-parts": [[year]]}} | printed
        return {"author_name": list(authors), "publish_year": [year]} if authors else {}

    def _search(self, records, wanted):
        if self.service == "crossref":  # always has something to offer
            return sorted(records, key=lambda record: -len(record[2] & wanted))[:20]
        return [record for record in records if wanted <= record[2]][:20]

    def _page(self, records, partial=False, total=0):
        if self.service == "openalex":
            works = [
                {"id": f"https://openalex.org/W{n}", "display_name": t} | self._details(n)
                for n, t, _ in records
            ]
            return {"meta": {"count": total, "timed_out": partial}, "results": works}
        count = 3 if partial else len(records)
        split = [(number, *title.partition(": ")[::2]) for number, title, _ in records]
        if self.service == "crossref":
            items = [
                {"DOI": f"10.5555/{n}", "title": [main]}
                | ({"subtitle": [sub]} if sub else {})
                | self._details(n)
                for n, main, sub in split
            ]
            return {"status": "ok", "message": {"total-results": count, "items": items}}
        docs = [
            {"key": f"/works/OL{n}W", "title": main}
            | ({"subtitle": sub} if sub else {})
            | self._details(n)
            for n, main, sub in split
        ]
        return {"numFound": count, "start": 0, "docs": docs}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        status, headers, body = self.server.stand_in.reply(self.path, dict(self.headers))
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        try:
            self.send_response(status)
            usual = {"Content-Type": "application/json", "Content-Length": str(len(content))}
            for name, value in (usual | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
        except OSError:  # the client has given up
            self.close_connection = True

    def log_message(self, *_):
        pass
