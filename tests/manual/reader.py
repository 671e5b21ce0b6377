"""Follows the code blocks of a page. docs/development.md says what each kind of block means."""

import contextlib
import re
import shlex
import subprocess
from typing import NamedTuple

from program import PATIENCE, PROJECT

# These install or build, which the suite's caller has done.
NOT_RUN = {"pip install .", "pip install numpy pillow torch torchvision", "./run", "./run test"}
DEFAULT_SERVER = "http://127.0.0.1:8470"


class Block(NamedTuple):
    language: str
    text: str

    @property
    def file_name(self):
        named = re.match(r"# ([\w/]+\.\w+)\n", self.text)
        return named and named[1]


def blocks_of(page):
    return [Block(*found) for found in re.findall(r"^```(\w*)\n(.*?)^```$", (PROJECT / page).read_text(), re.M | re.S)]


def matches(shown, printed):
    """A line of three dots stands for any lines."""
    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    return re.fullmatch(pattern, printed) is not None


class Reader(contextlib.ExitStack):
    def __init__(self, folder, environment):
        super().__init__()
        self.folder, self.environment = folder, environment
        self.hosts = {}

    def follow(self, *blocks):
        ways = {"sh": self.run_lines, "console": self.check_transcript, "python": self.run_python}
        for block in blocks:
            if block.file_name:
                (self.folder / block.file_name).write_text(block.text)
            else:
                ways[block.language](block.text)

    def run_python(self, code):
        self.succeed(["python", "-c", code])

    def run_lines(self, text):
        for line in text.splitlines():
            words = shlex.split(line, comments=True)
            if words[:2] == ["pixstat", "serve"]:
                self.serve(words)
            elif " ".join(words) not in NOT_RUN:
                printed = self.succeed(self.in_shell(line))
                assert words[0] != "curl" or '"mean"' in printed, printed  # curl succeeds whatever the status is.

    def check_transcript(self, text):
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
        assert steps, text
        code = 0
        for line, shown in steps:
            if line == "echo $?":
                printed, code = f"{code}\n", 0
            else:
                assert code == 0, text
                code, printed = self.run(self.in_shell(line))
            assert matches(shown, printed), f"$ {line}\n{printed}\nThe page shows:\n{shown}"
        assert code == 0, text

    def serve(self, words):
        """On a free port, which stands for the default one from now on."""
        server = self.enter_context(subprocess.Popen([*words, "--listen", "127.0.0.1:0"], cwd=self.folder,
                                                     env=self.environment, stdout=subprocess.PIPE, text=True))
        self.callback(server.terminate)
        self.hosts[DEFAULT_SERVER] = server.stdout.readline().split()[-1]

    def in_shell(self, line):
        # A host without a stand-in is a KeyError, so no command reaches it.
        line = re.sub(r"https?://[\w.:-]+", lambda host: self.hosts[host[0]], line)
        return ["bash", "-o", "pipefail", "-c", line]

    def run(self, command):
        result = subprocess.run(command, cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=PATIENCE)
        return result.returncode, result.stdout

    def succeed(self, command):
        code, printed = self.run(command)
        assert code == 0, f"{command[-1]}\n{printed}"
        return printed
