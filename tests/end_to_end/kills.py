"""Kills assay at random moments, and checks after each that what it had stored is whole and still there.

kills.py TARGET KILLS
"""

import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import ASSAY, SLOWNESS


def stored_in(out):
    """Every finding's name and every sequence. A file that is not whole raises an error."""
    for path in out.glob("**/[!.]*.json"):
        json.loads(path.read_text())
    lines = {line for path in out.glob("corpus/*.jsonl") for line in path.read_text().splitlines()}
    for line in lines:
        json.loads(line)
    return lines | {path.name for path in out.glob("findings/*.json")}


def kill_repeatedly(folder, target, kills):
    """The runs are short, so that much of each is spent on reading and writing. Gives how many things are stored."""
    moments, kept, span, seed = random.Random(1), set(), 0.1 * SLOWNESS, 0
    while kills:
        seed += 1
        command = [ASSAY, "fuzz", target, "--calls=2000", f"--seed={seed}", "--out=out"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            time.sleep(moments.uniform(0, span))
            process.kill()
            complaints = process.communicate()[1].decode()
        assert process.returncode in (0, 1, -signal.SIGKILL), complaints
        assert "warning" not in complaints
        was_killed = process.returncode == -signal.SIGKILL
        kills -= was_killed
        span *= 1.15 if was_killed else 0.7  # so that it stays a little longer than a run
        now = stored_in(folder / "out")
        assert kept <= now
        kept = now
    return len(kept)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        count = kill_repeatedly(Path(place), Path(sys.argv[1]).resolve(), int(sys.argv[2]))
    print(f"{sys.argv[2]} kills lost none of {count} findings and sequences.")
