"""The request being served: its id and deadline, which follow it downstream, its log line and its metrics."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from mwp_core.errors import RealmwpError
from mwp_core.rpc import metrics
from mwp_core.rpc.errors import DeadlineError, code_of

REQUEST_ID_HEADER = "x-request-id"
DEFAULT_TIMEOUT_SECONDS = 120.0
_REQUEST_ID = re.compile(r"[A-Za-z0-9._:-]{1,64}")
# As many of the longest ids as fit in gRPC's 8 KiB of metadata, with room for a key.
_MAX_REQUEST_IDS = 100

log = logging.getLogger("realmwp.request")


@dataclass(frozen=True)
class Call:
    request_ids: tuple[str, ...]
    """Several when the work is a batch gathered from several requests."""
    deadline: float
    """On the `time.monotonic` clock."""

    @property
    def request_id(self) -> str:
        return ",".join(self.request_ids)

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)


current_call: ContextVar[Call | None] = ContextVar("current_call", default=None)


def merged(calls: Iterable[Call | None]) -> Call | None:
    """The call that shared work runs under: every id, and the latest deadline."""
    known = [call for call in calls if call]
    if not known:
        return None
    ids = dict.fromkeys(request_id for call in known for request_id in call.request_ids)
    return Call(tuple(ids)[:_MAX_REQUEST_IDS], max(call.deadline for call in known))


@asynccontextmanager
async def observed(
    method: str, request_id: str = "", timeout: float | None = None, level: int = logging.INFO
) -> AsyncIterator[Call]:
    """Serve one request, over any transport. Only a RealmwpError or a cancellation comes out."""
    started = time.monotonic()
    timeout = DEFAULT_TIMEOUT_SECONDS if timeout is None else timeout
    given_ids = tuple(filter(_REQUEST_ID.fullmatch, request_id.split(",")))[:_MAX_REQUEST_IDS]
    call = Call(given_ids or (secrets.token_hex(8),), started + timeout)
    token = current_call.set(call)
    code = "CANCELLED"
    try:
        try:
            async with asyncio.timeout(timeout):
                yield call
        except TimeoutError:
            raise DeadlineError(f"no answer within {timeout:.3g} seconds") from None
        except RealmwpError:
            raise
        except Exception as error:
            log.exception("unexpected failure")
            raise RealmwpError(
                f"internal error; the service's log has it under {call.request_ids[0]}"
            ) from error
        code = "OK"
    except RealmwpError as error:
        code = code_of(error).name
        raise
    finally:
        seconds = time.monotonic() - started
        metrics.REQUESTS.labels(method, code).inc()
        metrics.REQUEST_SECONDS.labels(method).observe(seconds)
        log.log(
            level,
            "request",
            extra={"fields": {"method": method, "code": code, "ms": round(seconds * 1000, 1)}},
        )
        current_call.reset(token)
