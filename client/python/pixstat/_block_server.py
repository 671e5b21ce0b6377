"""Lets the thread that called read the blocks which the extension module's threads ask for.

So a library need not be thread-safe, a lock that the caller holds is in nobody's way, and Ctrl-C ends a long read.
"""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ._blocks import Blocks

_PROGRESS_SECONDS = 0.2


class _Stopped(Exception):
    """Ends the counting, whose caller has an error of its own."""


class BlockServer:
    def __init__(self, arrays: Sequence[Blocks]) -> None:
        self._requests: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._waiting: set[Future[Any]] = set()
        self._has_stopped = False
        for array in arrays:
            array.call = self._call_here if array.is_thread_safe else self._ask

    def serve(self, count: Callable[[], None], on_progress: Callable[[], None]) -> None:
        """Runs `count` on another thread, and returns when that has ended."""
        with ThreadPoolExecutor(1, "pixstat") as pool:
            try:
                counting = pool.submit(count)
                counting.add_done_callback(lambda _: self._requests.put(None))
                while not counting.done():
                    self._answer_next()
                    on_progress()
            finally:
                self._stop()
        counting.result()

    def _answer_next(self) -> None:
        try:
            request = self._requests.get(timeout=_PROGRESS_SECONDS)
        except queue.Empty:
            return
        if request:
            work, answer = request
            answer.set_result(work())

    def _stop(self) -> None:
        with self._lock:
            self._has_stopped = True
            for answer in self._waiting:
                if not answer.done():
                    answer.set_exception(_Stopped())

    def _call_here(self, work: Callable[[], Any]) -> Any:
        if self._has_stopped:
            raise _Stopped
        return work()

    def _ask(self, work: Callable[[], Any]) -> Any:
        answer: Future[Any] = Future()
        with self._lock:
            if self._has_stopped:
                raise _Stopped
            self._waiting.add(answer)
        self._requests.put((work, answer))
        try:
            return answer.result()
        finally:
            with self._lock:
                self._waiting.remove(answer)
