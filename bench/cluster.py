#!/usr/bin/env python3
"""Measures a cluster against a redis-server of its own, on loopback. Give it an idle machine.

members   two members of one worker each, beside one process with two workers
traffic   what each of two members costs the server: bytes, processor time and memory
"""

import socket
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import score
from cost import ROUNDS, start, workloads
from score import Bench, Verdict

MEMBERS = 2


@dataclass
class Server:
    port: int

    def ask(self, *words: str) -> str:
        command = ["redis-cli", "-p", str(self.port), *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def usage(self) -> list[float]:
        """Bytes in, bytes out, and processor seconds, since it started."""
        info = dict(line.split(":", 1) for line in self.ask("INFO").splitlines() if ":" in line)
        seconds = float(info["used_cpu_sys"]) + float(info["used_cpu_user"])
        return [float(info["total_net_input_bytes"]), float(info["total_net_output_bytes"]), seconds]

    def fuzz(self, bench: Bench, *words: str | Path | float) -> float:
        """Runs the members to their end, and gives the sum of their calls per second."""
        url = f"redis://127.0.0.1:{self.port}/bench"
        return sum(run.rate() for run in [start(bench, *words, "--jobs", 1, "--cluster", url) for _ in range(MEMBERS)])


@contextmanager
def new_server() -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            if not any("Ready to accept" in line for line in process.stdout or ()):
                sys.exit("redis-server did not start")
            yield Server(port)
        finally:
            process.kill()


def members(bench: Bench) -> Verdict:
    shares = []
    for suite, target in workloads(bench).items():
        timed = [*target, "--time", str(bench.time or 4)]
        for _ in range(ROUNDS):
            together = start(bench, *timed, "--jobs", MEMBERS).rate()
            with new_server() as server:
                apart = server.fuzz(bench, *timed)
            shares.append(apart / together)
            print(f"{suite}: two workers {together:,.0f} calls/s, two members {apart:,.0f}")
    share = statistics.median(shares)
    return share >= 0.9, f"{share:.0%} of one process with two workers, as the median (target: 90%)"


def traffic(bench: Bench) -> Verdict:
    """The server's time includes what it spends when idle, so the figure for a member is an upper bound."""
    seconds, loads = bench.time or 10, []
    for suite, target in workloads(bench).items():
        with new_server() as server:
            before = server.usage()
            server.fuzz(bench, *target, "--time", seconds)
            sent, received, busy = ((new - old) / MEMBERS for old, new in zip(before, server.usage(), strict=True))
            count = int(server.ask("XLEN", "assay:bench:messages"))
            keys = ("assay:bench:messages", "assay:{assay:bench:messages}:digests")
            memory = sum(int(server.ask("MEMORY", "USAGE", key, "SAMPLES", "0")) for key in keys)
        loads.append(busy / seconds)
        print(
            f"{suite}, each member in {seconds:g} s: {count / MEMBERS:.0f} messages, {sent / 1e3:,.0f} kB sent, "
            f"{received / 1e3:,.0f} kB received; the server's {busy * 1e3:.0f} ms and {memory / MEMBERS / 1e3:,.0f} kB"
        )
    return max(loads) < 0.01, f"a member takes at most {max(loads):.2%} of the server's core (target: below 1%)"


SUITES: dict[str, Callable[[Bench], Verdict]] = {"members": members, "traffic": traffic}

if __name__ == "__main__":
    sys.exit(score.main(SUITES, __doc__))
