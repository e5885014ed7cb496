"""HTTP clients that heed the user's proxy and certificates, and name a fault that will not pass."""

import ipaddress
import os
import re
import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx
from socksio import SOCKSError

from askagain.config.access import NEVER_ONLINE, is_never_online
from askagain.errors import UserError, in_short

_YEAR = 366 * 86400


class Unreachable(UserError):
    """Trying again would not help, and nothing was sent."""


class _Client(httpx.Client):
    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        place = f"{request.url.scheme}://{request.url.netloc.decode()}"
        if is_never_online() and not is_loopback(place):
            raise Unreachable(f"{place} is not on this machine, and {NEVER_ONLINE}.")
        try:
            return super().send(request, **options)
        except SOCKSError as error:
            raise httpx.ProxyError(f"the SOCKS proxy failed: {error}") from None
        except httpx.ConnectError as error:
            if "CERTIFICATE_VERIFY_FAILED" not in str(error):
                raise
            reason = re.sub(r"\[.*?\] | \(_ssl.*", "", str(error))
            raise Unreachable(
                f"The certificate of {place} is not trusted ({reason}). Check the address, or "
                "set SSL_CERT_FILE to a file with the certificate of whoever signed it."
            ) from None


def http_client(url: str, timeout: float, headers: dict[str, str] | None = None) -> httpx.Client:
    try:
        return _Client(base_url=url, headers=headers, **client_options(url, timeout))
    except ValueError as error:
        raise Unreachable(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Begin its address "
            "with http://, https:// or socks5://, or unset it."
        ) from error


def client_options(url: str, timeout: float) -> dict[str, Any]:
    # Loading certificates takes longer than a short call.
    is_plain = is_loopback(url) and not url.startswith("https")
    named = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    return {
        "timeout": httpx.Timeout(timeout, connect=min(timeout, 10)),
        "trust_env": not is_loopback(url),  # a cluster's proxy cannot reach this machine's loopback
        "verify": False if is_plain else _certificates(named),
    }


@cache
def _certificates(named: str | None) -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise Unreachable(
            f"{named}: no certificates there ({in_short(error)}). Mend or unset SSL_CERT_FILE."
        ) from None


def redirection(response: httpx.Response) -> str | None:
    """We follow none from a model's server, since a prompt or a key would go along."""
    if not response.next_request:
        return None
    target = response.next_request.url.copy_with(query=None, fragment=None)
    return f"It redirects to {target}. If that is your server, name that address in its place."


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that the server asks us to wait."""
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", wait := response.headers.get(header, "")):
            return min(float(wait) / per_second, _YEAR)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(wait).timestamp() - time.time(), 0)
    return None


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    ip = ip_address(host)
    return ip.is_loopback or ip.is_unspecified if ip else host == "localhost"


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None
