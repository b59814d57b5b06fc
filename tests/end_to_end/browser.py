"""Headless Chromium, driven through a pair of pipes with its DevTools protocol."""

import base64
import fcntl
import json
import os
import shutil
import subprocess

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
KEYS = {"Tab": (9, ""), "Enter": (13, "\r")}


class Browser:
    def __init__(self, profile):
        commands, self.commands = os.pipe()
        answers, answering = os.pipe()
        flags = ["--headless", "--remote-debugging-pipe", "--disable-background-networking", "--disable-gpu"]
        flags += [f"--user-data-dir={profile}", *(["--no-sandbox"] if os.getuid() == 0 else [])]

        def place_pipes():
            spares = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, answering)]
            for place, spare in enumerate(spares, 3):
                os.dup2(spare, place)

        self.process = subprocess.Popen(
            [CHROMIUM, *flags], preexec_fn=place_pipes, close_fds=False, stderr=subprocess.DEVNULL
        )
        os.close(commands)
        os.close(answering)
        self.answers, self.unread, self.events, self.sent, self.page = answers, b"", [], 0, None
        target = self.send("Target.createTarget", url="about:blank")["targetId"]
        self.page = self.send("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.send(f"{domain}.enable")

    def close(self):
        os.close(self.commands)  # which ends it
        self.process.wait()
        os.close(self.answers)

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.answers, 1 << 20)
            assert more, "Chromium has gone"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def send(self, method, **params):
        self.sent += 1
        message = {
            "id": self.sent,
            "method": method,
            "params": params,
            **({"sessionId": self.page} if self.page else {}),
        }
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.sent:
            pass
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, width=1200, scheme="light"):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()

    def value_of(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def settle(self):
        self.value_of("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")

    def press(self, key):
        code, text = KEYS[key]
        self.send("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
        self.send("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)
        self.settle()

    def screenshot(self, height=None):
        width, whole = self.value_of("[innerWidth, document.documentElement.scrollHeight]")
        clip = {"x": 0, "y": 0, "width": width, "height": height or whole, "scale": 1}
        return base64.b64decode(self.send("Page.captureScreenshot", captureBeyondViewport=True, clip=clip)["data"])
