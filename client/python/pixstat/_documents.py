"""Loading, merging and comparing results."""

import contextlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ._connection import Connection
from ._errors import ScanError, warn
from ._options import Options, Source, file_name, normalized
from ._process import Output, run
from ._remote_result import fetch_result
from ._result import Result, Statistics, as_file, is_document, result_of
from ._saved import is_url, parse_url


def load(path: Source) -> Result:
    """Reads a document that `save` or `pixstat -o` wrote, or the saved result at a URL."""
    if is_url(name := file_name(path)):
        saved = parse_url(name)
        return fetch_result(Connection(saved.server, None), saved)
    content = Path(path).read_bytes()
    # The other bytes may begin an object in UTF-16.
    if not content.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
        raise ScanError(f"{name} is not a pixstat document, which is the result of a scan: it is not a JSON object")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ScanError(f"{os.fsdecode(path)} is not valid JSON: {error}") from error
    if not is_document(document):
        raise ScanError(f"{os.fsdecode(path)} is not a document of the version pixstat/1")
    return Result(document)


def merge(*parts: Statistics | Iterable[Statistics], quiet: bool = False, **options: object) -> Result:
    """The statistics of all shards or datasets together.

    The options are `input`, `split`, `partial` and `strict`.
    """
    each = [one for part in parts for one in ([part] if isinstance(part, (Result, str, os.PathLike)) else part)]
    return result_of(merged(each, normalized(options)), quiet)


def merged(parts: Iterable[Statistics], options: Options) -> Output:
    with contextlib.ExitStack() as files:
        output = run("merge", [files.enter_context(as_file(part)) for part in parts], options)
    return output


def compare(first: Statistics, second: Statistics | None = None, **options: object) -> dict[str, Any]:
    """How much the second dataset differs from the first, as `pixstat compare --json` gives it.

    One result is compared with itself, as in `compare(result, split=["train", "val"])`.
    """
    with contextlib.ExitStack() as files:
        operands = [files.enter_context(as_file(each)) for each in (first, second) if each is not None]
        output = run("compare", operands, normalized(options), may_say_no=True)
    warn(output.warnings)
    return dict(output.value)
