"""Stop Python code that never returns, which a limit on supersteps cannot do."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class TooSlow(BaseException):
    """Not an Exception, so that a learner's `except Exception` lets it pass."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    caller, bystanders, done = threading.current_thread(), set(threading.enumerate()), threading.Event()

    def watch() -> None:
        wait = seconds
        while not done.wait(wait):
            # LangGraph runs parallel nodes in a pool of threads, and waits for them before it returns.
            pool = [t for t in set(threading.enumerate()) - bystanders if t.name.startswith("ThreadPool")]
            for thread in [*pool, caller]:
                ident = ctypes.c_ulong(thread.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(TooSlow))
            wait = 1  # and again, in case something swallowed it

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
