"""Cells that failed, as tables for a person."""

import collections
import re
from dataclasses import dataclass

from features import FEATURES
from places import PLACES

MAX_CAUSE_LENGTH = 150


@dataclass(frozen=True)
class Hole:
    format: str
    place: str
    feature: str
    message: str

    @property
    def cause(self) -> str:
        """The message without the paths and the numbers in which cells differ."""
        return re.sub(r"\b\d([\d.,]*\d)?", "N", re.sub(r"[^\s'(]*/[^\s':,)]*", "PATH", self.message))[:MAX_CAUSE_LENGTH]


def grid(holes: list[Hole]) -> str:
    """One format's cells, in which a number refers to a message below."""
    causes = {hole.cause: hole.message for hole in reversed(holes)}
    numbers = {cause: str(number) for number, cause in enumerate(reversed(causes), 1)}
    cells = {(hole.feature, hole.place): numbers[hole.cause] for hole in holes}
    table = [["", *(place.name for place in PLACES)]]
    table += [[feature, *(cells.get((feature, place.name), ".") for place in PLACES)] for feature in FEATURES]
    lines = [f"{row[0]:<11}" + "".join(f"{cell:^8}" for cell in row[1:]) for row in table]
    return "\n".join(lines + [f"{number}: {causes[cause]}" for cause, number in numbers.items()])


def by_cause(holes: list[Hole]) -> list[str]:
    def named(axis: str, group: list[Hole]) -> str:
        names = sorted({getattr(hole, axis) for hole in group})
        return f"{axis}: " + (", ".join(names) if len(names) <= len(FEATURES) else f"{len(names)} of them")

    groups = collections.defaultdict(list)
    for hole in holes:
        groups[hole.cause].append(hole)
    return [
        f"{len(group):5} {cause}\n      " + "; ".join(named(axis, group) for axis in ("feature", "place", "format"))
        for cause, group in sorted(groups.items(), key=lambda pair: -len(pair[1]))
    ]
