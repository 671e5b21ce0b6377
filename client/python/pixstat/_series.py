"""What a dataset's files were taken for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Variable:
    """A named array, as one of its files has it."""

    name: str
    dimensions: list[str]
    shape: list[int]
    units: str
    levels: list[str]


@dataclass(frozen=True)
class LabelClass:
    """One value of a series of labels."""

    value: int | tuple[int, ...]
    """A number, or red, green and blue."""
    pixels: int
    images: int
    pixels_of_images: int
    """All pixels of the images that have it."""
    name: str | None = None


@dataclass(frozen=True)
class Series:
    """Files that play one role. Equality looks at the members up to `channel`."""

    role: str
    """`images` or `channel`, which are counted, or `labels`, `depth`, `auxiliary` or `stray`, which are left out."""
    place: str
    """Where the files are, such as `train/labels` or `*_mask.png`. Empty if that is the whole source."""
    images: int
    kinds: list[str]
    channel: str | None = None
    name: str = field(default="", compare=False)
    """What `Result.choose` and the option `input` take."""
    patterns: list[str] = field(default_factory=list, compare=False)
    """Globs for its files."""
    input: str | None = field(default=None, compare=False)
    """The input that it is part of. None if it is left out."""
    channels: list[str] = field(default_factory=list, compare=False)
    mean: list[float] = field(default_factory=list, compare=False)
    """Of the chosen split. This and the next three are empty if there are no numbers, as in a listing."""
    std: list[float] = field(default_factory=list, compare=False)
    count: list[int] = field(default_factory=list, compare=False)
    scale: float | None = field(default=None, compare=False)
    variable: Variable | None = field(default=None, compare=False)
    """If its images are those of a named array, or of one level of it."""
    classes: list[LabelClass] = field(default_factory=list, compare=False)
    """With the option `classes`, those of labels in the chosen split."""
    ignored: LabelClass | None = field(default=None, compare=False)
    """The label of pixels to ignore, which is not among the classes."""
    missing_classes: list[LabelClass] = field(default_factory=list, compare=False)
    """Those that only other splits have, or that have only a name."""


@dataclass(frozen=True)
class ListedInput:
    """What a scan would take for one input."""

    name: str
    patterns: list[str]
    channels: list[str]
    images: int


@dataclass(frozen=True)
class Listing:
    """What `pixstat.ls` returns."""

    series: list[Series]
    splits: list[str]
    skipped: int
    """The number of files that are not images."""
    summary: str = field(default="", compare=False)
    inputs: dict[str, ListedInput] = field(default_factory=dict, compare=False)


def numbers_of(values: Iterable[float | None]) -> list[float]:
    return [math.nan if value is None else float(value) for value in values]


def series_of(rows: Iterable[dict[str, Any]]) -> list[Series]:
    return list(map(_series, rows))


def _series(row: dict[str, Any]) -> Series:
    """A stored document may lack the later keys."""
    given = {name: row[name] for name in Series.__dataclass_fields__ if row.get(name) is not None}
    given |= {name: numbers_of(given.get(name, [])) for name in ("mean", "std")}
    if "variable" in given:
        given["variable"] = Variable(*(given["variable"][name] for name in Variable.__dataclass_fields__))
    given |= {name: list(map(_label_class, given.get(name, []))) for name in ("classes", "missing_classes")}
    if "ignored" in given:
        given["ignored"] = _label_class(given["ignored"])
    return Series(**given)


def _label_class(row: dict[str, Any]) -> LabelClass:
    value = tuple(row["value"]) if isinstance(row["value"], list) else row["value"]
    return LabelClass(value, row["pixels"], row["images"], row["pixels_of_images"], row.get("name"))


def listing_of(answer: dict[str, Any]) -> Listing:
    inputs = {
        each["name"]: ListedInput(each["name"], each["patterns"], each["channels"], each["images"]["used"])
        for each in answer["inputs"]
    }
    return Listing(series_of(answer["series"]), answer["splits"], answer["skipped"], answer["summary"], inputs)
