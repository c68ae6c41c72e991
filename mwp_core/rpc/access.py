"""Who may read, and who may teach and forget."""

import hashlib
import hmac
from collections.abc import Iterable
from dataclasses import dataclass, field

from mwp_core.errors import InputError
from mwp_core.rpc.errors import AccessError, AuthenticationError

KEY_HEADER = "authorization"


@dataclass(frozen=True)
class Caller:
    key: str = field(default="", repr=False)
    trusted: bool = False
    """It came through a listener that is bound to loopback, or that checks client certificates."""

    @classmethod
    def from_header(cls, authorization: str, *, trusted: bool) -> "Caller":
        scheme, _, key = authorization.partition(" ")
        return cls(key.strip() if scheme.lower() == "bearer" else "", trusted)


def checked_key(key: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("an API key must be printable ASCII")
    return key


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


def _is_among(key: str, digests: list[bytes]) -> bool:
    # Digests have one length, and all are compared, so the time taken says nothing about any key.
    given = _digest(key)
    return sum(hmac.compare_digest(given, digest) for digest in digests) > 0


class Access:
    def __init__(self, read_keys: Iterable[str] = (), write_keys: Iterable[str] = ()) -> None:
        self._read = [_digest(key) for key in map(checked_key, read_keys) if key]
        self._write = [_digest(key) for key in map(checked_key, write_keys) if key]

    def check_read(self, caller: Caller) -> None:
        if self._read and not _is_among(caller.key, self._read + self._write):
            raise AuthenticationError("this server needs a valid API key")

    def check_write(self, caller: Caller) -> None:
        if _is_among(caller.key, self._write):
            return
        if self._write and _is_among(caller.key, self._read):
            raise AccessError("this API key may only read; teaching and forgetting need a write key")
        if self._write:
            raise AuthenticationError("teaching and forgetting need a valid write key")
        if self._read:
            raise AccessError("this server has only read keys; start it with --write-key to teach and forget")
        if not caller.trusted:
            raise AccessError(
                "this server listens beyond loopback, so teaching and forgetting are off until it is "
                "started with --write-key or --tls-client-ca"
            )
