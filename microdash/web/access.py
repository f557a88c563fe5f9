"""Who may ask. One gate stands before every route."""

import hashlib
import hmac
import ipaddress
import secrets
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

from flask import Flask, Response, redirect, request
from flask.typing import ResponseReturnValue

from microdash.errors import InputError
from microdash.web.peers import is_own_account

SHARED_ENDPOINT = "shared"  # the one route that checks a key of its own
_LOOPBACK_NAMES = {"localhost", "127.0.0.1", "::1"}
_FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "via")
_YEAR = 365 * 86400
_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
)


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    public_url: str | None = None
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    can_tell_accounts: bool = False  # of connections from this computer

    def __post_init__(self) -> None:
        url = urlsplit(self.public_url or "http://localhost")
        if url.scheme not in ("http", "https") or not url.hostname or url.query or url.fragment:
            raise InputError(
                f"--public-url takes an address such as https://lab.example/microdash/ (got '{self.public_url}')."
            )
        if len(self.token) < 16:
            raise InputError("The access token needs at least 16 characters.")

    @property
    def is_local(self) -> bool:
        try:
            is_loopback = ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            is_loopback = self.host == "localhost"
        return is_loopback and not self.public_url

    @property
    def admits_owner(self) -> bool:
        """Without the token."""
        return self.is_local and self.can_tell_accounts

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url or "").path.rstrip("/") + "/"

    @property
    def public_origin(self) -> str | None:
        url = urlsplit(self.public_url or "")
        return (
            f"{url.scheme}://{url.netloc.lower().removesuffix(':443' if url.scheme == 'https' else ':80')}"
            if url.netloc
            else None
        )

    @property
    def cookie(self) -> str:
        """Browsers share cookies between ports, so each server needs its own name."""
        return f"microdash-{hashlib.sha256(self.token.encode()).hexdigest()[:8]}"

    def protect(self, server: Flask) -> None:
        server.before_request_funcs.setdefault(None, []).insert(0, self._admit)
        server.after_request(_add_headers)

    def _admit(self) -> ResponseReturnValue | None:
        if not self.public_url and any(name.lower().startswith(_FORWARDING) for name, _ in request.headers):
            return refusal(
                403, "This request came through a proxy. Start microdash with --public-url to serve it that way."
            )
        # A foreign name that resolves to loopback would let any web page in as the owner.
        if self.is_local and urlsplit(f"//{request.host}").hostname not in {*_LOOPBACK_NAMES, self.host}:
            return refusal(403, "This server answers to localhost only.")
        if request.origin and request.origin not in (f"http://{request.host}", self.public_origin):
            return refusal(403, "Another site may not use this server.")
        if request.endpoint == SHARED_ENDPOINT:
            return None
        if request.method == "GET" and self._is_token(request.args.get("token")):
            return self._sign_in()
        bearer = request.authorization.token if request.authorization else None
        if self._is_token(request.cookies.get(self.cookie)) or self._is_token(bearer):
            return None
        if self.admits_owner and _is_from_the_owner():
            return None
        return refusal(401, "This server needs its access token. Open the link that it printed when it started.")

    def _is_token(self, given: str | None) -> bool:
        return given is not None and hmac.compare_digest(given.encode(), self.token.encode())

    def _sign_in(self) -> ResponseReturnValue:
        """Moves the token from the address into a cookie, so that copied links do not carry it."""
        rest = urlencode([(name, value) for name, value in request.args.items(multi=True) if name != "token"])
        page = request.path.removeprefix(self.prefix)
        response = redirect(self.prefix + (page if page.isalpha() else "") + (f"?{rest}" if rest else ""))
        secure = (self.public_url or "").startswith("https:")
        response.set_cookie(
            self.cookie, self.token, _YEAR, path=self.prefix, httponly=True, samesite="Lax", secure=secure
        )
        return response


def _is_from_the_owner() -> bool:
    host, port, own = (request.environ.get(name) for name in ("REMOTE_ADDR", "REMOTE_PORT", "SERVER_PORT"))
    return bool(host and port and own) and is_own_account(str(host), int(port or 0), int(own or 0))


def refusal(status: int, message: str) -> Response:
    return Response(message, status, mimetype="text/plain")


def _add_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    return response
