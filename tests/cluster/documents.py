"""What must not depend on where the images lie, or on how the work was divided."""

import json


def results(document):
    """All but the sources' names, and the state, whose last bits follow the order of merging."""
    document = document if isinstance(document, dict) else json.loads(document)
    return document | {"dataset": document["dataset"]["fingerprint"], "state": None}


def numbers(document):
    """The same, for images under other names."""
    return {key: results(document)[key] for key in ("mean", "std", "min", "max", "count", "dataset")}


def failure(site, *arguments, code=1):
    result = site.run(*arguments, "--json")
    assert (result.returncode, result.stdout) == (code, b""), result.stderr
    return result.stderr
