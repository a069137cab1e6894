"""What every request passes before it reaches the API: Host, Origin, the token, and the limits of rate and size."""

import asyncio
import json
import secrets
import time
from collections import Counter, OrderedDict
from collections.abc import Collection, Hashable
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from caviar_app.server import limits
from caviar_app.server.limits import RefusalError

PHONE_HEADER = "x-phone"
_SENDERS = 2000  # whose rates are remembered
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",  # With none at all, browsers would send "Origin: null".
    "x-content-type-options": "nosniff",
}


def as_json(content: Any, status: int = 200) -> Response:
    text = json.dumps(content, allow_nan=False, separators=(",", ":"))
    return Response(text, status, {"retry-after": "1"} if status in (429, 503) else None, "application/json")


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str], public: Collection[str]) -> None:
        """Only the `public` paths are served without the token."""
        self._app, self._token, self._hosts, self._public = app, token.encode(), hosts, public
        self._allowances: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._waiting: Counter[Hashable] = Counter()
        self._arriving = 0
        self._deadlines: set[asyncio.Timeout] = set()

    def stop(self) -> None:
        """Give up on what is still arriving."""
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            await self._serve(Request(scope, receive), send_with_headers)
        except RefusalError as refusal:
            await as_json({"detail": str(refusal)}, refusal.status)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass

    async def _serve(self, request: Request, send: Send) -> None:
        sender, size = self._admit(request), _size(request)
        if self._waiting[sender] >= limits.WAITING_A_PHONE:
            raise RefusalError(429, "This phone is asking for too much at once. Wait a moment.")
        if self._waiting.total() >= limits.WAITING or self._arriving + size > limits.ARRIVING_BYTES:
            raise RefusalError(503, "Too many phones are sending at once. Wait a moment.")
        self._waiting[sender] += 1
        self._arriving += size
        try:
            body = [await self._body(request, size)]

            async def receive() -> Message:
                return {"type": "http.request", "body": body.pop()} if body else await request.receive()

            await self._app(request.scope, receive, send)
        finally:
            self._waiting -= Counter([sender])
            self._arriving -= size

    async def _body(self, request: Request, most: int) -> bytes:
        body, deadline = bytearray(), asyncio.timeout(limits.ARRIVAL_SECONDS)
        self._deadlines.add(deadline)
        try:
            async with deadline:
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > most:
                        raise _too_large(request)
        except TimeoutError as error:
            raise RefusalError(408, "That did not arrive in time. Move closer to the Wi-Fi.") from error
        finally:
            self._deadlines.remove(deadline)
        return bytes(body)

    def _admit(self, request: Request) -> Hashable:
        """Returns whom the request counts against."""
        headers, scope = request.headers, request.scope
        host = headers.get("host", "").lower()
        # A page from elsewhere can give a name of its own to this address, or simply send its requests here.
        if host.partition(":")[0] not in self._hosts:
            raise RefusalError(403, "CAVIAR answers only at the address in its link.")
        if headers.get("origin") not in (None, f"{scope['scheme']}://{host}"):
            raise RefusalError(403, "CAVIAR answers only its own page.")
        paired = self._has_token(headers)
        sender = (scope["client"] and scope["client"][0], headers.get(PHONE_HEADER, "")[:64] if paired else None)
        self._spend(sender)
        if not paired and (scope["path"] not in self._public or scope["method"] != "GET" or _size(request)):
            raise RefusalError(401, "This link is not the current one. Scan the code on the computer again.")
        return sender

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(token.strip().encode(), self._token)

    def _spend(self, sender: Hashable) -> None:
        now = time.monotonic()
        left, then = self._allowances.pop(sender, (limits.BURST, now))
        left = min(limits.BURST, left + (now - then) * limits.REQUESTS_A_SECOND)
        self._allowances[sender] = (left - 1 if left >= 1 else left, now)
        if len(self._allowances) > _SENDERS:
            self._allowances.popitem(last=False)
        if left < 1:
            raise RefusalError(429, f"A phone may make {limits.REQUESTS_A_SECOND} requests a second. Wait a moment.")


def _size(request: Request) -> int:
    """The most that the body may turn out to hold. Only a photo is ever PUT."""
    most = limits.PHOTO_BYTES if request.method == "PUT" else limits.MESSAGE_BYTES
    size = most if "transfer-encoding" in request.headers else int(request.headers.get("content-length", 0))
    if size > most:
        raise _too_large(request)
    return size


def _too_large(request: Request) -> RefusalError:
    what, most = ("photo", limits.PHOTO_BYTES) if request.method == "PUT" else ("request", limits.MESSAGE_BYTES)
    return RefusalError(413, f"The {what} is larger than the limit of {most / 10**6:g} MB.")
