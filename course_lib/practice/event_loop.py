"""Run async code from a plain call, even in Jupyter, whose own event loop is already running."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

T = TypeVar("T")
_MOMENT = 0.05  # both sides wait in short spells, since a thread that is blocked cannot be interrupted


def run_to_the_end(work: Coroutine[Any, Any, T]) -> T:
    """If the caller is interrupted, the work is cancelled."""
    abandoned = threading.Event()

    async def supervise() -> T:
        task = asyncio.create_task(work)
        while not task.done():
            await asyncio.wait([task], timeout=_MOMENT)
            if abandoned.is_set():
                task.cancel()
        return task.result()

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(asyncio.run, supervise())
        try:
            while not outcome.done():
                wait([outcome], timeout=_MOMENT)
        finally:
            abandoned.set()
    return outcome.result()
