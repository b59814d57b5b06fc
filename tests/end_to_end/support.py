"""Runs the program as a user does. $ASSAY names it; the default is build/assay.

$ASSAY_EMULATOR names what runs it, if it was built for another processor.

Each new source costs a run of the compiler, so tests share a file of several contracts and pick one with `contract`.
"""

import json
import os
import shlex
import shutil
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
OLD, CURRENT = "0.4.25", "0.8.28"
EMULATOR = os.environ.get("ASSAY_EMULATOR")
SLOWNESS = 10 if EMULATOR else 1  # for any time in which the program has to get something done
HANG_SECONDS = 300 * SLOWNESS  # only ends a run that hangs


def runnable(program):
    """The program, or a script beside it that starts it in the emulator."""
    if not EMULATOR:
        return program
    draft = program.with_suffix(f".{os.getpid()}")  # other test processes may be running the script
    draft.write_text(f'#!/bin/sh\nexec {shlex.join([shutil.which(EMULATOR), str(program)])} "$@"\n')
    draft.chmod(0o755)
    return draft.replace(program.with_suffix(".emulated"))


ASSAY = runnable(Path(os.environ.get("ASSAY", ROOT / "build/assay")).resolve())


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    out: Path | None = None

    @property
    def report(self):
        return json.loads((self.out / "report.json").read_text())

    @property
    def findings(self):
        """Those that decide the exit status: all above `info`."""
        return [finding for finding in self.report["findings"] if finding["severity"] != "info"]

    def only_finding(self):
        assert self.status == 1, self.stdout + self.stderr
        assert len(self.findings) == 1, self.stdout
        return self.findings[0]

    def only_high_finding(self):
        (finding,) = (finding for finding in self.findings if finding["severity"] == "high")
        return finding

    def saved(self, finding):
        return self.out / finding["replay"]

    def assert_clean(self):
        assert self.status == 0, self.stdout + self.stderr
        assert self.findings == []
        assert self.report["calls"] > self.report["reverts"]

    def assert_refused(self, *causes):
        assert self.status == 2, self.stdout + self.stderr
        assert "No findings." not in self.stdout
        for cause in causes:
            assert cause in self.stderr


@dataclass
class Workspace:
    """A folder of the test's own, in which the program runs. Paths are relative to it."""

    folder: Path

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return name

    def source(self, body, solc=CURRENT, name="Test.sol"):
        """Writes Solidity under a pragma for exactly that compiler."""
        return self.write(name, f"pragma solidity {solc};\n{textwrap.dedent(body)}")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def line_of(self, name, text):
        lines = (self.folder / name).read_text().splitlines()
        (number,) = (number for number, line in enumerate(lines, 1) if text in line)
        return number

    def run(self, *words, out=None):
        done = subprocess.run(
            [ASSAY, *map(str, words)], cwd=self.folder, capture_output=True, text=True, timeout=HANG_SECONDS
        )
        assert done.returncode in (0, 1, 2), done.stderr
        return Run(done.returncode, done.stdout, done.stderr, self.folder / out if out else None)

    def fuzz(self, target, *, calls=20_000, seed=1, jobs=1, out="out", **flags):
        """A run that repeats. The target may be a list. Each keyword is a flag: contract="V" gives --contract=V."""
        flags |= {"calls": calls, "seed": seed, "jobs": jobs, "out": out}
        words = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items() if value is not None]
        return self.run("fuzz", *(target if isinstance(target, list) else [target]), *words, out=out)

    def replay(self, path, *words):
        return self.run("replay", path, *words)

    def compile(self, name, solc=CURRENT, optimise=False):
        """Writes the compiler's own output for a source file, and gives the name of that artifact."""
        return self.write(f"{Path(name).stem}.json", self.compiler_output([name], solc, optimise))

    def compiler_output(self, names, solc, optimise=False, via_ir=False):
        wanted = ["abi", "metadata", "evm.bytecode", "evm.deployedBytecode"]
        request = {
            "language": "Solidity",
            "sources": {name: {"content": (self.folder / name).read_text()} for name in names},
            "settings": {"optimizer": {"enabled": optimise}, "outputSelection": {"*": {"*": wanted, "": ["ast"]}}},
        }
        if via_ir:
            request["settings"]["viaIR"] = True
        return self._run_compiler(solc, json.dumps(request))

    def bytecode(self, name, contract, solc=CURRENT, optimise=False):
        """Writes a contract's creation code, with its ABI beside it, and gives the name of the code."""
        output = json.loads((self.folder / self.compile(name, solc, optimise)).read_text())
        return self.write_bytecode(contract, output["contracts"][name][contract])

    def write_bytecode(self, contract, built):
        self.write(f"{contract}.abi", json.dumps(built["abi"]))
        return self.write(f"{contract}.bin", built["evm"]["bytecode"]["object"])

    def _run_compiler(self, solc, request):
        if request not in _outputs:
            bridge = (ROOT / "src/project/solidity/solc_bridge.js").read_text()
            command = ["node", "-e", bridge, "--", self._soljson(solc), "--standard-json"]
            _outputs[request] = subprocess.run(
                command, input=request, capture_output=True, text=True, check=True
            ).stdout
        return _outputs[request]

    def _soljson(self, solc):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        path = cache / f"assay/solc/soljson-{solc}.cjs"
        if not path.exists():
            installer = self.source("contract C { function f() public {} }", solc, "Install.sol")
            self.fuzz(installer, out="install").assert_clean()
        if not path.exists():
            pytest.skip(f"assay uses a solc {solc} of your own, and this test needs the one from npm")
        return path


_outputs = {}
