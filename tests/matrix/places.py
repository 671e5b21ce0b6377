"""The places where a dataset can lie. Each holds the same files, and knows how to have them scanned."""

import json
import subprocess
import zipfile
from pathlib import Path

import samples
import writers as w
from format_files import DRIVER, PART_PREFIX, Dataset
from harness import Response, Server
from program import Program, flags_of
from store import Store

# Options that name a file. Such a name is relative to the site's folder, and so is the same on its server.
PATH_OPTIONS = {"cache", "list", "manifest", "mask"}
S3_PREFIX, S3_ROOT = "private/matrix", "lake"


class Refusal(Exception):
    """The program ended with an error, or the server answered with one."""


def output_of(result: subprocess.CompletedProcess) -> bytes:
    if result.returncode != 0:
        errors = (result.stderr or b"").decode(errors="replace")
        raise Refusal(errors.partition("error: ")[2] or errors or f"exit code {result.returncode}")
    return result.stdout


def within_dataset(path: str) -> str:
    """A unit's path without the name of the archive that holds the dataset."""
    return path[path.index(PART_PREFIX):]


class Place:
    name: str
    # A stream cannot be read twice, and has no version for the cache.
    is_stream = False
    # Whether every command of the command line takes it as a source.
    is_source = True

    def __init__(self, dataset: Dataset, home: str, server: Server, store: Store) -> None:
        """`home` is a folder that the places of one dataset share."""
        self.dataset, self.home, self.server, self.store = dataset, home, server, store
        self.folder, self.sources = server.site.folder, f"{home}/sources"
        self.stdin = b""
        self.source = self.fill()

    def fill(self) -> str:
        """Puts the files there, and returns the source's name."""
        raise NotImplementedError

    @property
    def served_as(self) -> str:
        return self.source

    def file(self, name: str) -> str:
        """The name of a file for this place alone."""
        return f"{self.home}/{self.name}-{name}"

    def run(self, *arguments: str, **streams: int) -> subprocess.CompletedProcess:
        return Program(self.folder).complete(*arguments, stdin=self.stdin, **streams)

    def command(self, name: str, *arguments: str) -> bytes:
        return output_of(self.run(name, self.source, *flags_of(self.dataset.options), *arguments))

    def start_scan(self, options: dict, **streams: int) -> subprocess.CompletedProcess:
        return self.run(self.source, "--json", *flags_of(options), **streams)

    def scan(self, **options: object) -> dict:
        return json.loads(output_of(self.start_scan(self.dataset.options | options)))

    def manifest(self) -> list[dict]:
        """The rows of the used images."""
        file = self.folder / self.file("manifest.jsonl")
        if not file.exists():
            self.scan(manifest=self.file("manifest.jsonl"))
        return [row for row in map(json.loads, file.read_text().splitlines()) if row["status"] == "used"]

    def ask(self, method: str, target: str, body: dict | None = None) -> bytes:
        """Unlike Server.request, it leaves out the slow check against /openapi.json."""
        with self.server.open(method, target, body) as connection:
            response = Response(connection.getresponse())
        if response.status != 200:
            raise Refusal(response.json["detail"])
        return response.body


class Folder(Place):
    name = "folder"

    def fill(self) -> str:
        samples.write(self.folder / self.sources / "files", self.dataset.files)
        return f"{self.sources}/files"


class Tar(Place):
    name = "tar"

    def fill(self) -> str:
        (self.folder / self.sources / "files.tar").write_bytes(w.tar(self.dataset.files))
        return f"{self.sources}/files.tar"


class Zip(Place):
    name = "zip"

    def fill(self) -> str:
        (self.folder / self.sources / "files.zip").write_bytes(w.zip_file(self.dataset.files, zipfile.ZIP_DEFLATED))
        return f"{self.sources}/files.zip"


class Pipe(Place):
    name, is_stream = "pipe", True

    def fill(self) -> str:
        self.stdin = w.tar(self.dataset.files)
        return "-"


class S3(Place):
    name = "s3"

    def fill(self) -> str:
        return self.store.put(f"{S3_PREFIX}/{Path(self.home).name}", self.dataset.files)

    @property
    def served_as(self) -> str:
        return f"{S3_ROOT}/{Path(self.home).name}"


class SentFolder(Place):
    """The folder's files, which reach the scan by another way."""

    is_stream, is_source = True, False

    def fill(self) -> str:
        return f"{self.sources}/files"


class Upload(SentFolder):
    name = "upload"

    def start_scan(self, options: dict, **streams: int) -> subprocess.CompletedProcess:
        # The cache is the server's own.
        options = {name: value for name, value in options.items() if name != "cache"}
        return super().start_scan(options | {"server": self.server.url, "upload": True}, **streams)


class Memory(SentFolder):
    name = "memory"

    def start_scan(self, options: dict, **streams: int) -> subprocess.CompletedProcess:
        options = {name: str(self.folder / value) if name in PATH_OPTIONS else value for name, value in options.items()}
        return Program(self.folder / self.source, DRIVER).complete("memory", json.dumps(options), *self.dataset.files)


# The folder is first, since the others are held against it.
PLACES = [Folder, Tar, Zip, Pipe, S3, Upload, Memory]
