"""export, attach, inspect, verify and bake on the real binary. interop_*.py need the frameworks themselves."""

import json
import os
from pathlib import Path

import pytest
from models import document
from program import Program


class Pixstat(Program):
    def __call__(self, *arguments, **options):
        """Returns standard output, and keeps standard error in `said`."""
        output, self.said = self.command(*arguments, **options)
        return output

    def refusal(self, *arguments, **options):
        before = snapshot()
        assert self(*arguments, code=1, **options) == ""
        assert snapshot() == before
        return self.said

    def inspect(self, release):
        return json.loads(self("inspect", release, "--json"))

    def findings(self, *arguments, against="doc.json"):
        result = self.complete("verify", *arguments, "--against", against, "--json")
        assert result.stdout, result.stderr
        report = json.loads(result.stdout)
        assert result.returncode == (0 if report["ok"] else 1)
        return {finding["kind"] for finding in report["findings"] if not finding["allowed"]}


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def pixstat(tmp_path, monkeypatch):
    """Runs in an empty folder, but for doc.json."""
    monkeypatch.chdir(tmp_path)
    document("doc.json")
    return Pixstat()


@pytest.fixture
def real_models():
    if "PIXSTAT_TEST_DATA" not in os.environ:
        pytest.skip("set PIXSTAT_TEST_DATA to the folder of real datasets")
    return Path(os.environ["PIXSTAT_TEST_DATA"]) / "models"
