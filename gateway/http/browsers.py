"""Keeps other sites from acting through a visitor's browser.

A browser names the page behind every POST in `Origin`, which that page cannot forge. Other callers send none.
"""

import ipaddress
from collections.abc import Mapping
from urllib.parse import urlsplit

from mwp_core.rpc.errors import AccessError

SAFETY_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    # The page's files have no version in their names, so a browser must ask before reusing one.
    "cache-control": "no-cache",
}
# Endings that nobody can register in public DNS.
_PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".home.arpa", ".lan")


def refuse_other_sites(headers: Mapping[str, str]) -> None:
    if not _is_own_page_or_no_page(headers):
        raise AccessError("requests from another site's pages are refused")


def _is_own_page_or_no_page(headers: Mapping[str, str]) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    # Browsers leave that header out over plain HTTP, where a proxy may also have rewritten `Host`. So the
    # page adds a header of its own: another site would need a CORS preflight for it, and none is granted.
    origin = headers.get("origin")
    return (
        origin is None or origin.partition("://")[2] == headers.get("host") or "x-requested-with" in headers
    )


def could_be_rebound(headers: Mapping[str, str]) -> bool:
    """Whether the page could be a stranger's, who has since pointed their DNS name at this server.

    That takes a public name, and plain HTTP: this server has no certificate for the stranger's name.
    """
    if "origin" not in headers:
        return False
    try:
        origin = urlsplit(headers["origin"])
    except ValueError:
        return True
    return origin.scheme != "https" and not (origin.hostname and _is_beyond_public_dns(origin.hostname))


def _is_beyond_public_dns(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_ENDINGS)
    return True
