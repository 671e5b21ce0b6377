"""Scans on this machine."""

from . import _commands
from ._options import Sources, normalized, source_names
from ._result import Result, result_of


def scan(source: Sources = (), *, quiet: bool = False, **options: object) -> Result:
    """Scans one or more folders, images, archives, arrays or `s3://` prefixes with the pixstat program.

    The options are those of `pixstat --help`, with `_` for `-`:

        pixstat.scan("data", exclude=["masks/*"], resize=256, crop=224, histogram=True)
    """
    return result_of(_commands.scan(source_names(source), normalized(options)), quiet)
