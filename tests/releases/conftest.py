"""export, attach, inspect, verify and bake on the real binary. interop_*.py need the frameworks themselves."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from models import document

BINARY = os.path.abspath(os.environ.get("PIXSTAT_BINARY", Path(__file__).parents[2] / "build/pixstat"))


class Pixstat:
    def start(self, *arguments, **options):
        # conda's cv2 points it at conda's libraries, which are not those that pixstat was built with.
        options.setdefault("env", {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"})
        return subprocess.Popen([BINARY, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)

    def __call__(self, *arguments, code=0, **options):
        """Returns standard output, and keeps standard error in `said`."""
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=120)
        self.said = err.decode()
        assert process.returncode == code, self.said + out.decode()
        return out.decode()

    def refusal(self, *arguments, **options):
        before = snapshot()
        assert self(*arguments, code=1, **options) == ""
        assert snapshot() == before
        return self.said

    def inspect(self, release):
        return json.loads(self("inspect", release, "--json"))

    def findings(self, *arguments, against="doc.json"):
        process = self.start("verify", *arguments, "--against", against, "--json")
        out, err = process.communicate(timeout=120)
        assert out, err
        report = json.loads(out)
        assert process.returncode == (0 if report["ok"] else 1)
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
