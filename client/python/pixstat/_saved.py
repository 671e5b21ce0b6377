"""The names, addresses and summaries of a server's saved results."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode

from ._errors import UsageError
from ._series import numbers_of

LATEST = "latest"
_WORD = r"[A-Za-z0-9][A-Za-z0-9._+-]{0,99}"
_LABEL = re.compile(rf"({_WORD})(?:@({_WORD}))?")
_URL = re.compile(rf"((?i:https?)://[^/?#@]+(?:/[^?#]*)?)/v1/results/({_WORD})/({_WORD})(?:\?([^#]*))?(?:#.*)?")


@dataclass(frozen=True)
class SavedResult:
    """Where a saved result is. Its text is `NAME@VERSION`."""

    server: str
    name: str
    version: str
    input: str | None = None
    """This and the next are None for the document's own choice."""
    split: str | None = None
    group: str | None = None
    """Set if a fingerprint is that of one group. The URL does not choose it."""
    created: bool = field(default=False, compare=False)
    """Whether the save that gave this made a new version."""

    @property
    def url(self) -> str:
        """What the program and the package take in place of a document's path."""
        return self.server + route_of(self)

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


@dataclass(frozen=True)
class Version:
    """A saved result in a few numbers. With several inputs, `channels`, `mean` and `std` are empty."""

    saved: SavedResult
    time: str
    fingerprint: str
    images: int
    channels: list[str]
    mean: list[float]
    std: list[float]
    split: str | None
    inputs: list[dict[str, Any]]
    """Each has `name`, `images`, `channels`, `mean` and `std`."""


def saved_of(server: str, row: dict[str, Any]) -> SavedResult:
    choice = row.get("input"), row.get("split"), row.get("group")
    return SavedResult(server, row["name"], row["version"], *choice, created=row.get("created", False))


def version_of(server: str, row: dict[str, Any]) -> Version:
    saved = SavedResult(server, row["name"], row["version"])
    mean, std = (numbers_of(row[key] or []) for key in ("mean", "std"))
    return Version(
        saved, row["time"], row["fingerprint"], row["images"], row["channels"] or [], mean, std, row["split"],
        row["inputs"],
    )


def route_of(saved: SavedResult) -> str:
    query = urlencode({key: value for key, value in (("input", saved.input), ("split", saved.split)) if value})
    return f"/v1/results/{saved.name}/{saved.version}" + (query and f"?{query}")


def is_label(text: str) -> bool:
    return _LABEL.fullmatch(text) is not None


def parse_label(text: str) -> tuple[str, str | None]:
    """The parts of `NAME` or `NAME@VERSION`, which are safe in a route."""
    if not (match := _LABEL.fullmatch(text)):
        raise UsageError(
            f"{text[:200]!r} is not NAME or NAME@VERSION; each has up to 100 letters, digits and ._+-, "
            "and begins with a letter or a digit"
        )
    return match[1], match[2]


def parse_name(text: str) -> str:
    name, version = parse_label(text)
    if version is not None:
        raise UsageError(f"{text!r} names a version; give only the dataset's name, {name!r}")
    return name


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def parse_url(url: str) -> SavedResult:
    """Refuses every other URL, since a token is sent to this one. An error does not repeat it: it may hold a secret."""
    if not (match := _URL.fullmatch(url)):
        raise UsageError(
            "a URL must be that of a saved result, as in http://HOST:PORT/v1/results/NAME/VERSION, where VERSION may "
            "be latest; download any other document first"
        )
    choice = dict(parse_qsl(match[4] or "", keep_blank_values=True))
    if choice.keys() - {"input", "split"}:
        raise UsageError("the query of a saved result's URL may have only input and split")
    return SavedResult(match[1], match[2], match[3], choice.get("input") or None, choice.get("split") or None)
