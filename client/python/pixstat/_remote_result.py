"""Results that a server holds, and of which it makes exports and choices."""

import dataclasses
import functools
from urllib.parse import urlencode

from ._connection import Connection
from ._options import Options
from ._process import Output
from ._result import Exporter, Result, is_document
from ._saved import SavedResult, is_label, route_of

_CHOICES = ("input", "split")


def fetch_result(server: Connection, saved: SavedResult) -> Result:
    with server.open("GET", route_of(saved)) as response:
        document = server.read_json(response)
        # Later exports must be of this version, even if the latest is another by then.
        version = response.headers.get("Content-Location", "").partition("?")[0].rpartition("/")[2]
    if not is_document(document):
        raise server.stranger()
    saved = dataclasses.replace(saved, version=version if is_label(version) else saved.version, created=False)
    result = Result(document, saved_exporter(server, saved))
    result.saved = saved
    return result


def saved_exporter(server: Connection, saved: SavedResult) -> Exporter:
    return exporter_at(server, route_of(SavedResult(saved.server, saved.name, saved.version)))


def exporter_at(server: Connection, route: str) -> Exporter:
    return functools.partial(_export, server, route)


def _export(server: Connection, route: str, result: Result, options: Options) -> Output | None:
    if options.keys() - {"to", "numbers", "document", *_CHOICES}:
        return None
    given = result.document["options"] | options
    query = {name: given[name] for name in _CHOICES if name in given}
    if isinstance(query.get("split"), list):
        query["split"] = ",".join(map(str, query["split"]))
    if "to" in options:
        query["format"] = "view" if options.get("numbers") else options["to"]
    target = f"{route}?{urlencode(query)}"
    if options.get("document"):
        return Output(server.ask("GET", target))
    if options.get("numbers"):
        snippet = {each["name"]: each for each in server.ask("GET", target)["snippets"]}.get(options["to"], {})
        if "numbers" not in snippet:  # The export itself raises the error that says why.
            return _export(server, route, result, options | {"numbers": False})
        value, messages = snippet["numbers"], snippet["warnings"]
    else:
        with server.open("GET", target) as response:
            value, messages = response.read(), response.headers.get_all("Pixstat-Warning") or []
    return Output(value, [{"kind": "export", "message": message} for message in messages])
