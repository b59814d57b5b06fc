#!/usr/bin/env python3
"""A chat API on loopback whose answers come from files, so that a model which cannot be served here can give them.

serve FOLDER   takes requests, and writes each as FOLDER/ID.question. It replies once there is a FOLDER/ID.answer
show FOLDER    waits for questions without an answer, and prints a few. It is all that the answering model sees
"""

import argparse
import hashlib
import itertools
import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

WINDOW = 200_000
SHOWN_CHARACTERS = 24_000
LEAST_REPEAT = 1_500  # characters that a question shares with an earlier one, from which they are not shown again


class Relay(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, folder: Path, port: int = 0):
        super().__init__(("127.0.0.1", port), Handler)
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def answer(self, question: str, temperature: float) -> str:
        name = hashlib.sha256(f"{temperature} {question}".encode()).hexdigest()[:8]
        draft, answer = self.folder / f"{name}.draft", self.folder / f"{name}.answer"
        draft.write_text(question)
        draft.replace(draft.with_suffix(".question"))
        while not answer.exists() or time.time() - answer.stat().st_mtime < 0.2:
            time.sleep(0.2)
        return answer.read_text()


class Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_GET(self) -> None:
        self.reply({"data": [{"id": "relay", "context_length": WINDOW}]})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        question = "\n\n".join(message["content"] for message in request["messages"])
        is_check = "response_format" not in request
        content = "Yes" if is_check else self.server.answer(question, request["temperature"])
        self.reply({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]})

    def reply(self, document: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_: object) -> None:
        pass


def shared_lines(text: str, other: str) -> str:
    pairs = zip(text.splitlines(keepends=True), other.splitlines(keepends=True), strict=False)
    return "".join(line for line, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))


def abridged(question: str, folder: Path) -> str:
    earlier = {path.stem: shared_lines(question, path.read_text()) for path in folder.glob("*.shown")}
    name, repeated = max(earlier.items(), key=lambda item: len(item[1]), default=("", ""))
    if len(repeated) < LEAST_REPEAT:
        return question
    return f"[It starts as {name} does, up to: {repeated[-120:]!r}]\n{question[len(repeated) :]}"


def show(folder: Path) -> None:
    waiting: list[Path] = []
    while not waiting and not (folder / "done").exists():
        time.sleep(0.5)
        waiting = [path for path in sorted(folder.glob("*.question")) if not path.with_suffix(".answer").exists()]
    room = SHOWN_CHARACTERS
    for path in waiting:
        path.with_suffix(".shown").unlink(missing_ok=True)
        text = abridged(path.read_text(), folder)
        if len(text) > room and room < SHOWN_CHARACTERS:
            break
        room -= len(text)
        path.with_suffix(".shown").write_text(path.read_text())
        print(f"===== {path.stem} =====")
        print(text if room >= 0 else f"[This one is long: read all of {path}]")
    if not waiting:
        print("There are no more questions.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=("serve", "show"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8080)
    args = parser.parse_args()
    if args.task == "show":
        show(args.folder)
    else:
        Relay(args.folder, args.port).serve_forever()


if __name__ == "__main__":
    main()
