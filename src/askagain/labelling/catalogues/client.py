"""Searching one web catalogue politely, and knowing when to stop."""

import json
import logging
import os
import time
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from urllib.parse import quote

import httpx

from askagain.config.labelling import ServiceCatalogue
from askagain.errors import UserError
from askagain.inputs.network import Unreachable, http_client, is_loopback, retry_after
from askagain.labelling.catalogues.records import Gap
from askagain.labelling.catalogues.services import Page, Search, SearchFailed, Service

_TIMEOUT_SECONDS = 15.0
_MOST_FAILURES_IN_A_ROW = 8
_MOST_SECONDS_OF_FAILURE = 20
_FIRST_BACKOFF_SECONDS = 0.02
_LONGEST_WAIT_SECONDS = 10
_NEW_KEYS_WAIT_SECONDS = 300  # OpenAlex paces a new account's first 1,000 searches
_BATCHES_PER_SECOND = 1
_RUN_AGAIN = "run the same command again"

log = logging.getLogger(__name__)


class _TooSoon(SearchFailed):
    pass


class Client:
    """Once `stopped` holds a reason and a fix, the service must not be asked again."""

    def __init__(self, service: Service, entry: ServiceCatalogue) -> None:
        self.service = service
        self.url = _checked_url(service, entry.url or service.url)
        self.on_loopback = is_loopback(self.url)
        self.stopped: Gap | None = None
        self._mailto = entry.mailto
        self.key_env = entry.key_env or service.key_env
        self._key = os.environ.get(self.key_env, "").strip() if self.key_env else ""
        self.has_key = bool(self._key)
        self._timeout = entry.timeout or _TIMEOUT_SECONDS
        self.per_second = service.per_second_with_contact if entry.mailto else service.per_second
        self._not_before = self._failing_since = 0.0
        self._failures = 0

    def connect(self) -> httpx.Client:
        """The connection that `search` uses until the caller closes it."""
        contact = f" (mailto:{quote(self._mailto, safe='@+')})" if self._mailto else ""
        headers = {"User-Agent": f"askagain/{version('askagain')}{contact}"}
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError(f"{self.key_env} holds characters that no key has. Set it anew.")
        if self._key:
            headers[self.service.key_header] = f"Bearer {self._key}"
        self._http = http_client(self.url, self._timeout, headers)
        return self._http

    def url_bytes(self, search: Search) -> int:
        parameters = self.service.parameters(search, self._mailto)
        return len(str(httpx.URL(self.url + self.service.path, params=parameters)))

    def search(self, search: Search, attempts: int = 1) -> Page:
        """A request that only came too soon is no attempt."""
        while True:
            time.sleep(max(self._not_before - time.monotonic(), 0))
            started = time.monotonic()
            per_second = _BATCHES_PER_SECOND if search.page else self.per_second
            self._not_before = started + 1 / per_second
            try:
                found = self._request(search)
            except SearchFailed as failure:
                self._count(failure, started)
                attempts -= not isinstance(failure, _TooSoon)
                if self.stopped or not attempts:
                    raise
            else:
                self._failures = 0
                return found

    def _request(self, search: Search) -> Page:
        url = self.url + self.service.path
        parameters = self.service.parameters(search, self._mailto)
        if search.doi:
            doi = quote(search.doi).replace("/.", "%2F.")  # or "/../" would lead to another path
            url, parameters = url + self.service.doi_path + doi, {}
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        try:
            with self._http.stream("GET", url, params=parameters) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise SearchFailed("a time-out")
        except httpx.TimeoutException:
            raise SearchFailed("a time-out") from None
        except Unreachable as error:
            self.stopped = Gap(str(error).rstrip("."), f"then {_RUN_AGAIN}")
            raise SearchFailed("no connection") from None
        except httpx.HTTPError:
            raise SearchFailed("no connection") from None
        if search.doi and response.status_code == 404:
            return Page([], 0)
        if response.status_code != 200:
            self._heed(response, body)
            kind = _TooSoon if response.status_code == 429 else SearchFailed
            raise kind(f"HTTP {response.status_code}")
        try:
            reply = json.loads(body)
            if search.doi:
                return Page(list(self.service.read_work(reply)), 1)
            return Page(list(self.service.read(reply)), self.service.count(reply))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise SearchFailed("a reply that is no search result") from None

    def _heed(self, response: httpx.Response, body: bytearray) -> None:
        """Wait or stop as a refusal asks."""
        name, wait = self.service.name, retry_after(response)
        patience = _NEW_KEYS_WAIT_SECONDS if b"first_dollar" in body else _LONGEST_WAIT_SECONDS
        if response.status_code == 401:
            key = f"the key in {self.key_env}" if self.key_env else "`key_env`"
            self.stopped = Gap(f"{name} refused access (HTTP 401)", f"check {key} and {_RUN_AGAIN}")
        elif wait is not None and wait <= patience:  # its text may speak of the budget too
            self._not_before = time.monotonic() + wait
            if wait > _LONGEST_WAIT_SECONDS:
                log.info("%s asks a new key to wait %d seconds.", name, wait)
        elif response.status_code == 429 and b"budget" in body.lower():
            fix = f"{_RUN_AGAIN} after {_clock(wait)}"
            if self.key_env and not self._key:
                fix += f", or now with a free key in {self.key_env}"
            self.stopped = Gap(f"{name}'s budget for the day is spent", fix)
        elif wait:
            self.stopped = Gap(f"{name} asks for a pause", f"{_RUN_AGAIN} after {_clock(wait)}")
        elif response.status_code == 429:
            self._not_before = time.monotonic() + 1

    def _count(self, failure: SearchFailed, started: float) -> None:
        self._failures += 1
        if self._failures == 1:
            self._failing_since = started
        now = time.monotonic()
        self._not_before = max(self._not_before, now + _FIRST_BACKOFF_SECONDS * self._failures**2)
        too_long = self._failures > 1 and now - self._failing_since > _MOST_SECONDS_OF_FAILURE
        if not self.stopped and (self._failures >= _MOST_FAILURES_IN_A_ROW or too_long):
            self.stopped = Gap(
                f"{self.service.name} is failing ({failure})",
                f"{_RUN_AGAIN} when it can be reached, or use a local catalogue instead",
            )


def _checked_url(service: Service, url: str) -> str:
    with suppress(httpx.InvalidURL):
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and not parsed.query:
            return url.rstrip("/").removesuffix(service.path)
    raise UserError(f"catalogues: the `url` of {service.name} must look like {service.url}.")


def _clock(wait: float | None) -> str:
    if wait is None:
        return "midnight UTC"
    next_minute = -(-(time.time() + wait) // 60) * 60
    return f"{datetime.fromtimestamp(next_minute, UTC):%Y-%m-%d %H:%M} UTC"
