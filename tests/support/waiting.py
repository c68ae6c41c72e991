"""Waiting for a condition rather than for a time, so that a busy machine only makes a test slower."""

import asyncio
import functools
import time

PATIENCE_SECONDS = 60


def eventually(condition, seconds=PATIENCE_SECONDS):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


async def until(condition):
    """`eventually`, inside an event loop. `condition` may be a coroutine function."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (await condition() if asyncio.iscoroutinefunction(condition) else condition()):
            await asyncio.sleep(0.01)


def in_event_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), 2 * PATIENCE_SECONDS))

    return run
