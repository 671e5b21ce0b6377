"""A line on standard error that shows how far a long scan has come."""

import sys
import time

_DELAY_SECONDS = 1.0
_INTERVAL_SECONDS = 0.2


class ProgressLine:
    """With `is_wanted` None, it is shown in a terminal or a notebook. A short scan shows nothing."""

    def __init__(self, is_wanted: bool | None) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.is_on = is_watched if is_wanted is None else is_wanted
        self._start = time.monotonic()
        self._next = self._start + _DELAY_SECONDS
        self._width = 0
        self._counted = ""

    def show(self, line: str) -> None:
        if self.is_on and line and time.monotonic() >= self._next:
            self._next = time.monotonic() + _INTERVAL_SECONDS
            self._write(line)

    def count(self, images: int, share: float | None) -> None:
        self._counted = f"{images:,} images  {images / max(time.monotonic() - self._start, 1e-9):,.0f} images/s"
        self.advance(share)

    def advance(self, share: float | None) -> None:
        self.show(self._counted if share is None else f"[{'=' * int(20 * share):<20}] {share:4.0%}  {self._counted}")

    def _write(self, line: str) -> None:
        # Notebooks know the carriage return, and no escape sequence that clears a line.
        print(f"\r{line:<{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *error: object) -> None:
        if self._width:
            self._write("")
