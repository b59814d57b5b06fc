#!/usr/bin/env python3
"""Measures a real language model's part in assay. `scripts/serve-model` starts one.

smoke    runs the papers' three methods on the README's example, and checks that each had its own sequences executed
sample   what each method finds with mutation off, and the full search with and without the model at equal calls
slow     calls per second beside a server that takes 30 s to answer, against a run without one; needs no model
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import score

METHODS = ("seeds", "scores", "agents")
EXAMPLE = score.Case("example", [score.HERE.parent / "examples" / "Crowdsale.sol"])
REQUESTS = {"seeds": 5, "scores": 10, "agents": 9}  # with the check: about one pass of each method
SEARCH_CALLS = (2_000, 100_000)
SEARCH_SEEDS = (1, 2, 3)
NO_TIME_LIMIT = "3600"
SLOW_SECONDS = 30


@dataclass
class Runner:
    assay: str
    model: list[str]  # the flags that name it
    folder: Path

    def fuzz(self, case: score.Case, *flags: str, out: str = "", seed: int = 1) -> score.Report:
        """A run with an `out` resumes from the last run that had it."""
        path = self.folder / out if out else Path(tempfile.mkdtemp(dir=self.folder))
        command = [self.assay, "fuzz", *case.target, f"--seed={seed}", "--jobs=1", f"--out={path}", *flags]
        done = subprocess.run(command, capture_output=True, text=True)
        # With mutation off, a model whose every call fails has tested nothing: exit status 2, with a report.
        if not (path / "report.json").exists():
            sys.exit(f"{case.name}: {done.stderr.strip()}")
        report: score.Report = json.loads((path / "report.json").read_text())
        return report

    def alone(self, case: score.Case, method: str, *flags: str, out: str = "") -> score.Report:
        others = ",".join(other for other in ("harness", *METHODS) if other != method)
        only = ["--llm-only", f"--disable={others}", f"--time={NO_TIME_LIMIT}", f"--llm-requests={REQUESTS[method]}"]
        return self.fuzz(case, *self.model, *only, *flags, out=out)


def proposed_calls(report: score.Report) -> int:
    return int(next(row["calls"] for row in report["search"]["stages"] if row["stage"] == "the model's proposals"))


def smoke(runner: Runner) -> bool:
    passed = True
    for method in METHODS:
        report = runner.alone(EXAMPLE, method, f"--llm-cache={runner.folder / 'cache'}")
        spent, calls = report["model"]["methods"][method], proposed_calls(report)
        print(f"{method}: {spent['requests']} requests, {spent['executed']} sequences run, in {calls} calls")
        passed &= calls > 0
    return passed


def hits(case: score.Case, report: score.Report) -> int:
    return len({case.key(finding) for finding in report["findings"]} & case.labels)


def measure(runner: Runner, case: score.Case) -> dict[str, float]:
    """A search with the model starts with all that the model proposed, as if it had answered at once."""
    figures: dict[str, float] = {"bugs": len(case.labels)}
    cache = f"--llm-cache={runner.folder / 'cache'}"
    corpus = ""
    for method in METHODS:
        out = f"{case.name}-{method}"
        report = runner.alone(case, method, cache, out=out)
        spent = report["model"]["methods"][method] | {"found": hits(case, report)}
        figures |= {f"{method} {name}": value for name, value in spent.items()}
        for path in (runner.folder / out / "corpus").glob("*.jsonl"):
            header, *sequences = path.read_text().splitlines(keepends=True)
            corpus, corpus_name = (corpus or header) + "".join(sequences), path.name
    scores = [*runner.model, cache, "--disable=harness,seeds,agents", "--llm-requests=1"]
    for calls in SEARCH_CALLS:
        figures[f"without {calls}"] = figures[f"with {calls}"] = 0
        for seed in SEARCH_SEEDS:
            out = f"{case.name}-{calls}-{seed}"
            if corpus:
                (runner.folder / out / "corpus").mkdir(parents=True)
                (runner.folder / out / "corpus" / corpus_name).write_text(corpus)
            for name, report in (
                ("without", runner.fuzz(case, f"--calls={calls}", seed=seed)),
                ("with", runner.fuzz(case, f"--calls={calls}", *scores, out=out, seed=seed)),
            ):
                figures[f"{name} {calls}"] += hits(case, report) / len(SEARCH_SEEDS)
    return figures


def print_totals(name: str, rows: list[dict[str, float]]) -> None:
    total = {key: sum(row[key] for row in rows) for key in rows[0]}
    print(f"{name}: {len(rows)} contracts, {total['bugs']:.0f} bugs")
    for method in METHODS:
        spent = {key.split()[1]: value for key, value in total.items() if key.startswith(method)}
        print(
            f"  {method}: {spent['valid']} of {spent['proposals']} proposals valid, {spent['found']} bugs found;",
            f"{spent['requests']} requests, {spent['failures']} of no use, {spent['prompt_tokens']:,} tokens read,",
            f"{spent['answer_tokens']:,} written, {spent['seconds']:.0f} s",
        )
    for calls in SEARCH_CALLS:
        print(f"  {calls:,} calls: {total[f'without {calls}']:.1f} bugs without it, {total[f'with {calls}']:.1f} with")
    sys.stdout.flush()


def sample(runner: Runner, data: Path, size: int) -> None:
    """Evenly spaced contracts of each suite. The totals so far are printed after each."""
    planted = [case for case in score.planted_cases(score.HERE / "planted") if case.labels]
    suites = {"leaks": score.leak_cases(score.Bench(runner.assay, data)), "planted": planted}
    rows: dict[str, list[dict[str, float]]] = {name: [] for name in suites}
    for index in range(size):
        for name, cases in suites.items():
            case = cases[index * len(cases) // size]
            print(case.name)
            rows[name].append(measure(runner, case))
            print_totals(name, rows[name])


class SlowServer(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(SLOW_SECONDS)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"choices": [{"message": {"content": "{}"}}]}')

    def log_message(self, *_: object) -> None:
        pass


def slow(runner: Runner) -> bool:
    server = ThreadingHTTPServer(("127.0.0.1", 0), SlowServer)
    server.handle_error = lambda request, client_address: None  # type: ignore[method-assign]  # assay hangs up
    threading.Thread(target=server.serve_forever, daemon=True).start()
    model = [f"--llm=http://127.0.0.1:{server.server_port}", "--model=slow"]
    cores = sorted(os.sched_getaffinity(0))[:2]

    def rate_on(core: int, flags: list[str]) -> float:
        os.sched_setaffinity(0, {core})  # of this thread, and so of the run that it starts
        report = runner.fuzz(EXAMPLE, f"--time={SLOW_SECONDS + 2}", *flags)
        return float(report["calls"] / report["seconds"])

    # Side by side, on cores that change places, since a shared machine's speed drifts by more than is being measured.
    ratios = []
    for turn in range(4):
        cache = f"--llm-cache={runner.folder / str(turn)}"
        cores.reverse()
        with ThreadPoolExecutor(len(cores)) as pool:
            without, beside = pool.map(rate_on, (cores[0], cores[-1]), ([], [*model, cache]))
        print(f"{without:,.0f} calls/s without the server, {beside:,.0f} beside it")
        ratios.append(beside / without)
    print(f"median ratio {statistics.median(ratios):.3f} (target: 0.95)")
    return bool(statistics.median(ratios) >= 0.95)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=("smoke", "sample", "slow"))
    parser.add_argument("--assay", default="build/assay")
    parser.add_argument("--llm", default="http://127.0.0.1:8080/v1")
    parser.add_argument("--model", default="smollm2-1.7b-instruct")
    parser.add_argument("--data", type=Path, default=Path.home() / ".cache" / "assay-bench")
    parser.add_argument("--size", type=int, default=3, help="contracts of each suite in the sample")
    parser.add_argument("--log", type=Path, help="add the prompts and answers to this file")
    args = parser.parse_args()
    model = [f"--llm={args.llm}", f"--model={args.model}", *([f"--llm-log={args.log}"] if args.log else [])]
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(args.assay, model, Path(folder))
        if args.task == "sample":
            sample(runner, args.data, args.size)
            return 0
        return 0 if (smoke if args.task == "smoke" else slow)(runner) else 1


if __name__ == "__main__":
    sys.exit(main())
