#!/usr/bin/env python3
"""Fuzzes the five protocols with assay, Recon and forge, and prints each one's calls per second and broken properties.

Each has one worker and an empty corpus, and compiling is not timed. Recon and forge run without a network, in a copy of
each protocol in peers/ of the data folder, which keeps their artifacts and their latest logs. bench/README.md says how
to get them, and what their figures mean.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import score

OFFLINE = ["unshare", "--net", "--map-root-user"]
HARNESS = "CryticTester"
PROFILE = """
[profile.peer]
fs_permissions = [{ access = "read-write", path = "broken" }]
"""
GRACE_SECONDS = 300  # for a tool to stop, once its time is up


@dataclass
class Protocol:
    name: str
    solc: str
    copy: Path
    tests: str  # the folder that holds recon/
    environment: dict[str, str]  # for a forge that builds the copy


@dataclass
class Run:
    rate: float
    broken: set[str]  # the names of the functions


class ToolError(Exception):
    pass


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def install_solc(folder: Path, version: str) -> Path:
    """npm's build, behind assay's own bridge: the package's wrapper crashes on an input as large as Aave."""
    manifest, launcher = folder / "manifest.json", folder / "solc.cjs"
    write_if_changed(manifest, json.dumps({"private": True, "dependencies": {"solc": version}}))
    score.install_from_npm(manifest, folder)
    bridge = (score.HERE.parent / "src" / "project" / "solidity" / "solc_bridge.js").read_text()
    build = json.dumps(str(folder / "node_modules" / "solc" / "soljson.js"))
    write_if_changed(launcher, f"#!/usr/bin/env -S node --stack-size=4000\nprocess.argv[1] = {build};\n{bridge}")
    launcher.chmod(0o755)
    return launcher


def prepare(data: Path, name: str, solc: str) -> Protocol:
    copy = data / "peers" / name
    if not copy.exists():
        draft = copy.with_name(f"{name}.part")
        shutil.rmtree(draft, ignore_errors=True)
        shutil.copytree(data / "real" / name, draft, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        draft.rename(copy)
    write_if_changed(copy / "foundry.toml", (data / "real" / name / "foundry.toml").read_text() + PROFILE)
    environment = os.environ | {
        "FOUNDRY_SOLC": str(install_solc(data / "peers" / f"solc-{solc}", solc)),
        "FOUNDRY_OFFLINE": "true",
        "FOUNDRY_SCRIPT": "none",
        "FOUNDRY_FFI": "false",
        "FOUNDRY_LINT_LINT_ON_BUILD": "false",
        "FOUNDRY_DYNAMIC_TEST_LINKING": "false",  # it turns `new` into a cheatcode that Recon lacks
        "RAYON_NUM_THREADS": "1",
        "NO_COLOR": "1",
    }
    return Protocol(name, solc, copy, "tests" if (copy / "tests" / "recon").is_dir() else "test", environment)


def run_assay(options: argparse.Namespace, protocol: Protocol) -> Run:
    folder = options.data / "real" / protocol.name
    target = [folder, "--contract", HARNESS, "--config", folder / "echidna.yaml", "--solc", protocol.solc]
    bench = score.Bench(options.assay, options.data, seed=options.seed)
    report = bench.fuzz(score.Case(protocol.name, target), options.time)
    if not report:
        raise ToolError("see above")
    return Run(report["calls"] / report["seconds"], {finding["function"] for finding in report["findings"]})


def run_recon(options: argparse.Namespace, protocol: Protocol) -> Run:
    environment = protocol.environment | {
        "FOUNDRY_TEST": f"{protocol.tests}/recon",
        # Recon deletes out/build-info when it has no network, and forge would then compile again. Only its coverage
        # reports read that folder.
        "FOUNDRY_BUILD_INFO_PATH": "out-build-info",
        "FOUNDRY_BUILD_INFO": "true",
        "npm_config_offline": "true",
    }
    log = protocol.copy / "recon.log"
    with tempfile.TemporaryDirectory() as folder, log.open("w") as file:
        command = [*OFFLINE, options.recon, "fuzz", ".", "--contract", HARNESS, "--config", "echidna.yaml"]
        command += ["--workers", "1", "--seed", str(options.seed), "--test-limit", str(10**12), "--fast"]
        command += ["--shrink-limit", "1", "--corpus-dir", f"{folder}/corpus", "--format", "text"]
        with subprocess.Popen(
            command,
            cwd=protocol.copy,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process:
            # Recon 0.4.16 accepts --timeout, but does not heed it.
            timers = [
                threading.Timer(options.time, process.send_signal, [signal.SIGINT]),
                threading.Timer(options.time + GRACE_SECONDS, process.kill),
            ]
            try:
                for line in process.stdout or []:
                    file.write(line)
                    for timer in timers if "Starting fuzzing campaign" in line else []:
                        timer.start()
            finally:
                for timer in timers:
                    timer.cancel()
    text = log.read_text()
    calls, seconds = re.search(r"Total calls: (\d+)", text), re.search(r"Campaign completed in ([\d.]+)s", text)
    if not calls or not seconds:
        raise ToolError(f"see {log}")
    return Run(int(calls[1]) / float(seconds[1]), set(re.findall(r"Test (\w+)\S* falsified", text)))


def run_forge(options: argparse.Namespace, protocol: Protocol) -> Run:
    tests, log = protocol.copy / protocol.tests, protocol.copy / "forge.log"
    write_if_changed(tests / "peer" / "Peer.t.sol", (score.HERE / "Peer.t.sol").read_text())
    environment = protocol.environment | {
        "FOUNDRY_PROFILE": "peer",
        "FOUNDRY_TEST": f"{protocol.tests}/peer",
        "FOUNDRY_OUT": "out-peer",
        "FOUNDRY_CACHE_PATH": "cache-peer",
    }

    def forge(*words: str, timeout: float | None = None) -> str:
        command = [*OFFLINE, options.forge, *words]
        with log.open("w") as file:
            try:
                subprocess.run(
                    command, cwd=protocol.copy, env=environment, stdout=file, stderr=file, timeout=timeout, check=True
                )
            except subprocess.SubprocessError as error:
                raise ToolError(f"see {log}") from error
        return log.read_text(errors="replace")

    forge("build")
    artifact = json.loads((protocol.copy / "out-peer" / f"{HARNESS}.sol" / f"{HARNESS}.json").read_text())
    names = {f"0x{selector}": signature.split("(")[0] for signature, selector in artifact["methodIdentifiers"].items()}
    senders = re.findall(r"targetSender\(address\((\w+)\)\)", (tests / "recon" / "CryticToFoundry.sol").read_text())
    broken = protocol.copy / "broken"
    shutil.rmtree(broken, ignore_errors=True)
    broken.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        environment |= {
            "PEER_SELECTORS": ",".join(names),
            "PEER_SENDERS": ",".join(f"0x{int(sender, 0):040x}" for sender in senders),
            "FOUNDRY_INVARIANT_TIMEOUT": str(options.time),
            "FOUNDRY_INVARIANT_CHECK_INTERVAL": "0",  # the empty invariant is called only at the end of a run
            "FOUNDRY_INVARIANT_CORPUS_DIR": f"{folder}/corpus",
            "FOUNDRY_INVARIANT_FAILURE_PERSIST_DIR": f"{folder}/failures",
        }
        words = ["test", "--match-contract", "PeerSuite", "--threads", "1", "--fuzz-seed", str(options.seed)]
        text = forge(*words, timeout=options.time + GRACE_SECONDS)
    calls = re.search(r"\[PASS\] invariant_none.*calls: (\d+)", text)
    found = {names[path.name] for path in broken.iterdir()}
    if not calls or not found:
        raise ToolError(f"not even a canary broke; see {log}")
    return Run(int(calls[1]) / score.forge_seconds(text), found)


TOOLS: dict[str, Callable[[argparse.Namespace, Protocol], Run]] = {
    "assay": run_assay,
    "recon": run_recon,
    "forge": run_forge,
}


def print_runs(name: str, runs: dict[str, Run]) -> None:
    print(f"{name}:")
    for tool, run in runs.items():
        has_ratio = tool != "assay" and "assay" in runs and run.rate
        ratio = f"; assay makes {runs['assay'].rate / run.rate:.1f}x the calls" if has_ratio else ""
        print(f"  {tool}: {len(run.broken)} broken, {run.rate:,.0f} calls/s{ratio}")
    for function in sorted({function for run in runs.values() for function in run.broken}):
        finders = [tool for tool, run in runs.items() if function in run.broken]
        if len(finders) < len(runs):
            print(f"    {function}: only {' and '.join(finders)}")
    sys.stdout.flush()


def program(word: str) -> str:
    path = shutil.which(word)
    if not path:
        raise argparse.ArgumentTypeError(f"no program at {word}")
    return os.path.abspath(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--assay", type=program, default="build/assay")
    parser.add_argument("--recon", type=program, help="without it, Recon is left out")
    parser.add_argument("--forge", type=program, default="forge", help="it also compiles for the other two")
    parser.add_argument("--data", type=Path, default=Path.home() / ".cache" / "assay-bench")
    parser.add_argument("--time", type=int, default=600, help="seconds for each tool on each protocol")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, choices=(1, 2), default=2, help="runs at a time")
    parser.add_argument("--only", default="", help="a pattern for the names of the protocols to run")
    options = parser.parse_args()
    options.data = options.data.resolve()
    targets = [(name, solc) for name, solc, _ in score.PROTOCOLS if re.search(options.only, name)]
    if not targets or options.time < 1:
        sys.exit("nothing to run")
    for name, _ in targets:
        if not (options.data / "real" / name).is_dir():
            sys.exit(f"missing: {options.data / 'real' / name} (bench/README.md lists the data sets)")
    os.environ.pop("FOUNDRY_SOLC", None)
    os.environ["PATH"] = f"{Path(options.forge).parent}{os.pathsep}{os.environ['PATH']}"
    protocols = [prepare(options.data, name, solc) for name, solc in targets]

    totals = {tool: 0 for tool in TOOLS if getattr(options, tool)}
    errors = 0
    pool = ThreadPoolExecutor(options.jobs)
    try:
        started = [{tool: pool.submit(TOOLS[tool], options, protocol) for tool in totals} for protocol in protocols]
        for protocol, futures in zip(protocols, started, strict=True):
            runs = {}
            for tool, future in futures.items():
                try:
                    runs[tool] = future.result()
                    totals[tool] += len(runs[tool].broken)
                except ToolError as error:
                    print(f"error {protocol.name}: {tool} failed: {error}")
                    errors += 1
            print_runs(protocol.name, runs)
    finally:
        pool.shutdown(cancel_futures=True)
    figures = ", ".join(f"{tool} {total}" for tool, total in totals.items())
    print(f"peers: broken in all: {figures}; {errors} errors, {options.time} s each")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
