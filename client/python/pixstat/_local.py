"""Scans on this machine."""

import json

from . import _commands
from ._errors import UsageError, warn
from ._options import Sources, normalized, source_names
from ._result import Result, result_of
from ._series import Listing, series_of


def scan(source: Sources = (), *, quiet: bool = False, **options: object) -> Result:
    """Scans one or more folders, images, archives, arrays or `s3://` prefixes with the pixstat program.

    The options are those of `pixstat --help`, with `_` for `-`:

        pixstat.scan("data", include=["train"], resize=256, crop=224, histogram=True)
    """
    return result_of(_commands.scan(source_names(source), normalized(options)), quiet)


def ls(source: Sources, *, quiet: bool = False, **options: object) -> Listing:
    """What a dataset holds, from a listing and a few decoded files. The options are those of `pixstat ls --help`."""
    if not (names := source_names(source)):
        raise UsageError("name something to list, as in: pixstat.ls('data')")
    listing = json.loads(_commands.ls(names, normalized(options)).body)
    warn([] if quiet else [warning["message"] for warning in listing["warnings"]])
    return Listing(series_of(listing["series"]), listing["splits"], listing["skipped"])
