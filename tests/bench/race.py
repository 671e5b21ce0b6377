"""Times whole processes in turns, and checks that their answers agree."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field

ROUNDS = int(os.environ.get("PIXSTAT_BENCH_ROUNDS", 3))
# The DataLoader and DALI work in float32.
TOLERANCE = 1e-6


@dataclass
class Runs:
    times_s: list[float] = field(default_factory=list)
    cpu_s: list[float] = field(default_factory=list)
    peak_mb: float = 0
    numbers: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(self.times_s)

    @property
    def cores(self) -> float:
        return sum(self.cpu_s) / sum(self.times_s)

    def add(self, command: list[object]) -> None:
        # GNU time gives the peak memory. A child of this process would begin with Python's.
        with tempfile.NamedTemporaryFile("r") as report:
            timed = ["/usr/bin/time", "-o", report.name, "-f", "%M %U %S", *map(str, command)]
            start = time.perf_counter()
            output = subprocess.run(timed, stdout=subprocess.PIPE, check=True).stdout
            self.times_s.append(time.perf_counter() - start)
            peak_kb, user_s, system_s = map(float, report.read().split())
        self.peak_mb = max(self.peak_mb, peak_kb * 1024 / 1e6)
        self.cpu_s.append(user_s + system_s)
        if output:
            answer = json.loads(output)
            self.numbers = answer["mean"] + answer["std"]


def race(commands: dict[str, list[object]], rounds: int = ROUNDS) -> dict[str, Runs]:
    """The first command also warms the page cache, and the others' answers are held against its own."""
    first = next(iter(commands))
    os.sync()
    Runs().add(commands[first])
    results = {name: Runs() for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            results[name].add(command)
    for name, runs in results.items():
        for got, wanted in zip(runs.numbers, results[first].numbers):
            if abs(got - wanted) > TOLERANCE * max(1, abs(wanted)):
                raise SystemExit(f"{name} gives {runs.numbers}, and {first} {results[first].numbers}")
    return results
