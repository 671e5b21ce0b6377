"""The real binary, on files that other programs wrote. Expected numbers come from Python's exact fractions."""

import json
import os
import resource
import subprocess

import jsonschema
import pytest
from program import PROJECT, SANITIZED, Program

pytest.register_assert_rewrite("expected")

REMARKS = (b"warning: ", b"  pixstat ")
SCHEMA = jsonschema.Draft202012Validator(json.loads((PROJECT / "docs/document.schema.json").read_text()))


class Pixstat(Program):
    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)
        return self

    def run(self, *arguments, memory_mb=None, threads=2, **settings):
        def cap():
            # A sanitizer's own bookkeeping is past any cap.
            if memory_mb and not SANITIZED:
                resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))

        return self.complete(*(arguments or ["."]), "--json", "--threads", threads, preexec_fn=cap, **settings)

    def scan(self, *arguments, **options):
        """Also holds each document against the schema, and standard error against decoders' chatter."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        assert all(line.startswith(REMARKS) for line in result.stderr.splitlines()), result.stderr
        document = json.loads(result.stdout)
        if not SANITIZED:  # The documents are the same there, and this is slow.
            SCHEMA.validate(document)
        return document

    def one(self, content, *arguments, name="image", **options):
        """A single file, by default with no name to go by."""
        return self.write({name: content}).scan(name, *arguments, **options)

    def refusal(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert (result.returncode, result.stdout) == (1, b""), result.stderr
        return result.stderr.decode(errors="replace")

    def saved(self, name, *arguments):
        """Has a scan or a merge write its document, and returns the file's name."""
        self.command(*arguments, "-o", name)
        return name

    def merge(self, *arguments):
        document = json.loads(self.command("merge", *arguments, "--json")[0])
        SCHEMA.validate(document)
        return document

    def tool(self, command, content):
        """What a command line makes of the file `in`, as the file `out`."""
        self.write({"in": content})
        result = subprocess.run(command, shell=True, cwd=self.folder, capture_output=True)
        if b"not found" in result.stderr and "PIXSTAT_CONDA" in os.environ:
            pytest.skip(f"conda-forge lacks the tool in: {command}")
        assert result.returncode == 0, result.stderr
        made = (self.folder / "out").read_bytes()
        for name in ("in", "out"):
            (self.folder / name).unlink()
        return made


@pytest.fixture
def pixstat(tmp_path):
    return Pixstat(tmp_path)
