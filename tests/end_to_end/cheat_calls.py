"""Runs lists of cheatcode calls in the project data_cheatcodes/, under assay or under forge."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import Workspace

PROJECT = Path(__file__).parent / "data_cheatcodes"


def is_dynamic(value):
    return any(map(is_dynamic, value)) if isinstance(value, tuple) else not isinstance(value, int)


def encode(value):
    """By the ABI. A number stands for any one word, a list for an array, and a tuple for a struct."""
    if isinstance(value, int):
        return (value % 2**256).to_bytes(32, "big")
    if isinstance(value, str):
        return encode(value.encode())
    if isinstance(value, bytes):
        return encode(len(value)) + value + bytes(-len(value) % 32)
    if isinstance(value, list):
        return encode(len(value)) + encode(tuple(value))
    start = sum(32 if is_dynamic(item) else len(encode(item)) for item in value)
    heads = tails = b""
    for item in value:
        heads += encode(start + len(tails)) if is_dynamic(item) else encode(item)
        tails += encode(item) if is_dynamic(item) else b""
    return heads + tails


@dataclass(frozen=True)
class Answer:
    succeeded: bool
    output: bytes

    @property
    def text(self):
        """The string that it returned, or the message that it failed with."""
        data = self.output if self.succeeded else self.output[4:]
        return data[64 : 64 + int.from_bytes(data[32:64], "big")].decode(errors="replace")

    def __repr__(self):
        is_text = not self.succeeded or (self.output[:32] == encode(32) and self.text.replace("\n", "").isprintable())
        shown = repr(self.text) if is_text and self.text else self.output.hex(" ", 32).replace("0" * 8, "_")
        return f"{'returns' if self.succeeded else 'fails'} {shown}"


def answer_of(digits):
    data = bytes.fromhex(digits[2:])
    return Answer(bool(data[0]), data[1:])


class CheatProject(Workspace):
    """Each call is a tuple of a signature and its arguments."""

    @classmethod
    def within(cls, folder):
        shutil.copytree(PROJECT, folder / "project")
        (folder / "outside").mkdir()
        (folder / "project" / "given").mkdir()
        return cls(folder / "project")

    def plan(self, calls):
        self.write("calls.txt", "".join(f"{name}\n0x{encode(tuple(values)).hex()}\n" for name, *values in calls))

    def under_assay(self, calls, *flags, expected=()):
        """The answers. Only a few may be other than the expected ones, since they come in a message."""
        self.plan(calls)
        self.write("answers.txt", "".join(f"0x{one.succeeded:02x}{one.output.hex()}\n" for one in expected))
        run = self.run("test", "--contract", "Answers", "--match-test", "compare", "--format", "json", *flags)
        assert run.status != 2, run.stdout[:1000] + run.stderr
        (test,) = json.loads(run.stdout)["tests"]
        others = re.findall(r"<(\d+) (\w+)>", test.get("reason") or "")
        assert test["status"] == ("failed" if others else "passed"), test["reason"]
        answers = dict(enumerate(expected)) | {int(index): answer_of(digits) for index, digits in others}
        return [answers[index] for index in range(len(calls))]

    def under_forge(self, calls, *flags):
        """The answers. What it writes in given/ is then undone."""
        self.plan(calls)
        self.write("answers.txt", "")
        given, kept = self.folder / "given", self.folder.parent / "kept"
        shutil.copytree(given, kept, symlinks=True)
        command = ["forge", "test", "--match-test", "record", *flags]
        done = subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        shutil.rmtree(given)
        kept.rename(given)
        assert done.returncode == 0, done.stdout + done.stderr[:300]
        return [answer_of(line) for line in (self.folder / "answers.txt").read_text().split()]
