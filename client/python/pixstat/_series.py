"""What a dataset's files were taken for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Series:
    """Files that play one role."""

    role: str
    """`images` or `channel`, which are counted, or `labels`, `depth`, `auxiliary` or `stray`, which are left out."""
    place: str
    """Where the files are, such as `train/labels` or `*_mask.png`. Empty if that is the whole source."""
    images: int
    kinds: list[str]
    channel: str | None = None


@dataclass(frozen=True)
class Listing:
    """What `pixstat.ls` returns."""

    series: list[Series]
    splits: list[str]
    skipped: int
    """The number of files that are not images."""


def series_of(rows: Iterable[dict[str, Any]]) -> list[Series]:
    return [Series(row["role"], row["place"], row["images"], row["kinds"], row.get("channel")) for row in rows]
