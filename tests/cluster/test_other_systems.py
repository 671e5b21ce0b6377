"""The package alone, as a server's client where there is neither POSIX nor the program."""

import json
import subprocess
import sys

import samples
from program import PROJECT

# What Python's manual marks as "Availability: Unix", and a temporary file, which Windows cannot open a second time.
WITHOUT_POSIX = """
import os, signal, subprocess, sys, tempfile
import pandas
sys.modules.update(dict.fromkeys(["fcntl", "grp", "posix", "pty", "pwd", "resource", "termios"]))
for name in "fork pread pwrite getuid uname killpg sched_getaffinity register_at_fork O_CLOEXEC mkfifo".split():
    delattr(os, name)
for name in "SIGPIPE SIGKILL SIGHUP SIGALRM pthread_sigmask".split():
    delattr(signal, name)
subprocess.Popen.__init__ = tempfile.NamedTemporaryFile = None
"""
CLIENT = """
import json, pathlib, pixstat
client = pixstat.Client(sys.argv[1])
result = client.scan(pathlib.PureWindowsPath(r"data\\cats"), manifest=True, save="cats")
pixstat.save(result, "stats.json")
assert pixstat.load("stats.json").mean == client.load("cats").mean == pixstat.load(result.saved.url).mean
print(json.dumps([result.mean, len(result.manifest), result.export("keras"), str(result)]))
"""


def test_a_client_needs_nothing_of_posix(site):
    samples.write(site.data, {f"cats/{seed}.png": samples.noise(seed) for seed in range(3)})
    server = site.serve("--state", "state")
    environment = {"PYTHONPATH": str(PROJECT / "client/python"), "PATH": ""}
    command = [sys.executable, "-B", "-c", WITHOUT_POSIX + CLIENT, server.url]
    printed = subprocess.check_output(command, env=environment, cwd=site.folder)
    mean, rows, exported, text = json.loads(printed)
    assert mean == json.loads(site.scan("data/cats"))["mean"] and rows == 3 and "3 images" in text
    assert exported == site.run("export", site.folder / "stats.json", "--to", "keras").stdout.decode()
