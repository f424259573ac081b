"""Where Ollama is and how to log in, from OLLAMA_HOST and OLLAMA_API_KEY."""

import base64
import json
from collections.abc import Generator
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx

from course_lib import settings
from course_lib.settings import SetupError

_DEFAULT_PORTS = {"": 11434, "http": 80, "https": 443}
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # where a server listens, not where to call it


def read_host() -> tuple[httpx.URL, str]:
    """The URL, read as Ollama's own command reads it, and the Authorization header, which may be empty.

    The Python client's parser is not used: it fails on `::1` and on quotes, and calls ollama.com without TLS.
    """
    found = settings.variables()
    scheme, _, rest = found.get("OLLAMA_HOST", "").strip(" \t\"'").rpartition("://")
    login, _, address = rest.rpartition("@")
    address, slash, path = address.partition("/")
    if address.count(":") > 1 and not address.startswith("["):
        address = f"[{address}]"  # without brackets, an IPv6 address has no port
    if not scheme and address.lower() in ("ollama.com", "ollama.com:443"):
        scheme = "https"
    try:
        parts = urlsplit(f"//{address}{slash}{path}")
        host = parts.hostname or "127.0.0.1"
        url = httpx.URL(
            scheme=scheme.lower() or "http",
            host=_ANY_ADDRESS.get(host, host),
            port=parts.port or _DEFAULT_PORTS[scheme.lower()],
            path=parts.path.rstrip("/").removesuffix("/v1").removesuffix("/api"),
        )
    except (KeyError, ValueError, httpx.InvalidURL):
        raise SetupError(
            "OLLAMA_HOST should look like 127.0.0.1:11434 or https://USER:PASSWORD@HOST."
        ) from None
    if login:
        user, _, password = unquote(login).partition(":")
        return url, "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
    key = found.get("OLLAMA_API_KEY", "").strip(" \t\"'")
    return url, f"Bearer {key}" if key else ""


def connection() -> dict[str, Any]:
    """The arguments that connect a langchain-ollama model."""
    url, authorization = read_host()
    # A model on a CPU may take minutes to answer, but a server that is there accepts the call at once.
    options: dict[str, Any] = {"auth": _Requests(authorization), "timeout": httpx.Timeout(None, connect=5)}
    if settings.is_this_machine(url.host):
        options["trust_env"] = False  # httpx would send even this to the proxy in HTTP_PROXY
        if url.scheme == "https":
            options["verify"] = httpx.create_ssl_context()  # which still reads SSL_CERT_FILE
    return {"base_url": str(url), "client_kwargs": options}


class _Requests(httpx.Auth):
    """Adds to each request what the ollama client has no safe place for.

    The login is kept here because a model's fields show in its repr. `truncate` and `shift` stop the
    server from silently dropping the start of a prompt that does not fit.
    """

    def __init__(self, authorization: str) -> None:
        self._authorization = authorization

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        headers = httpx.Headers(request.headers)
        headers.pop("content-length", None)
        if self._authorization:
            headers["authorization"] = self._authorization
        body = {**json.loads(request.content), "truncate": False, "shift": False} if request.content else None
        yield httpx.Request(
            request.method, request.url, headers=headers, json=body, extensions=request.extensions
        )
