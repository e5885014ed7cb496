"""Where a server is, and how to reach it."""

import ipaddress
import os
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx

UNANSWERED = (httpx.HTTPError, OSError, ValueError, LookupError, TypeError, AttributeError)
_OLLAMA_PORT = "11434"

# Loading certificates takes longer than a short call.
_certificates = cache(httpx.create_ssl_context)


def full_url(address: str) -> str:
    """Spell an address out as Ollama reads it: a bare host means port 11434, http://host 80."""
    scheme, named, rest = address.strip().strip("\"'").strip().partition("://")
    if not named:
        scheme, rest = "http", scheme
    place, slash, path = rest.partition("/")
    login, at, place = place.rpartition("@")
    host, colon, port = place.rpartition(":")
    if not colon or _ip_address(place):
        host, port = place, ""
    if not (port.isascii() and port.isdecimal() and int(port) < 2**16):
        port = "" if named else _OLLAMA_PORT
    if ip := _ip_address(host or "0.0.0.0"):
        # A server that listens on every address is reached at this machine's own.
        host = {4: "127.0.0.1", 6: "::1"}[ip.version] if ip.is_unspecified else str(ip)
        host = f"[{host}]" if ip.version == 6 else host
    return f"{scheme}://{login}{at}{host}{port and ':'}{port}{slash}{path}".rstrip("/")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    ip = _ip_address(host)
    return ip.is_loopback or ip.is_unspecified if ip else host == "localhost"


def http_client(url: str, timeout: float, headers: dict[str, str] | None = None) -> httpx.Client:
    return httpx.Client(
        base_url=url,
        timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
        headers=headers,
        # A cluster's proxy cannot reach this machine's loopback.
        trust_env=not is_loopback(url),
        verify=_certificates() if url.startswith("https") else False,
    )


def ask_ollama(url: str, what: str, body: dict[str, Any] | None = None, timeout: float = 5) -> Any:
    """One call that is no chat. If it fails, or its answer is odd, expect one of UNANSWERED."""
    with http_client(url, timeout) as http:
        response = http.request("POST" if body else "GET", f"/api/{what}", json=body)
        return response.raise_for_status().json()


def list_models(url: str, timeout: float = 5, *, loaded: bool = False) -> dict[str, dict] | None:
    """The models of the Ollama at `url` by full tag, or None if none answers there."""
    with suppress(*UNANSWERED, httpx.InvalidURL):
        models = ask_ollama(url, "ps" if loaded else "tags", timeout=timeout)["models"] or []
        return {full_tag(model.get("name") or model["model"]): model for model in models}
    return None


def full_tag(tag: str) -> str:
    short = tag.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return short if ":" in short.rpartition("/")[2] else f"{short}:latest"


def users_server(configured: str | None) -> str | None:
    """The configured server, else the one that the user has running, else None."""
    if configured:
        return full_url(configured)
    url = full_url(os.environ.get("OLLAMA_HOST") or "127.0.0.1")
    return url if list_models(url, timeout=2) is not None else None


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None
