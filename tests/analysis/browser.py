"""Headless Chromium, driven over its DevTools pipe."""

import json
import os
import shutil
import subprocess
import time

from support import missing


class Browser:
    def __init__(self, profile):
        program = next(filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "google-chrome"])), None)
        if not program:
            missing("Chromium is not installed")
        flags = ["--headless", "--remote-debugging-pipe", "--disable-gpu", f"--user-data-dir={profile}"]
        flags += ["--window-size=1100,900", "--disable-background-networking"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)  # Chromium does not start as root without it.
        # It reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.events, self.unread, self.session, self.calls = [], b"", {}, 0
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ["Network", "Runtime", "Log"]:
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                chunk = self.process.stdout.read(1 << 20)
                assert chunk, "Chromium has quit"
                self.unread += chunk
            text, self.unread = self.unread.split(b"\0", 1)
            answer = json.loads(text)
            if answer.get("id") == self.calls:
                return answer["result"]
            self.events.append(answer)

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def wait_for(self, expression):
        for _ in range(1200):
            if value := self.evaluate(expression):
                return value
            time.sleep(0.05)
        raise AssertionError(f"never true: {expression}; {self.problems()}")

    def open(self, page):
        """Returns when every figure is drawn."""
        self.call("Page.navigate", url=page.as_uri())
        self.wait_for(
            "location.protocol == 'file:' && document.readyState == 'complete' && "
            "[...document.querySelectorAll('script.spec')].every(spec => spec.parentNode.querySelector('svg g'))"
        )

    def point_at(self, selector, click=False):
        x, y = self.evaluate(
            f"(() => {{ const element = document.querySelector({json.dumps(selector)});"
            "element.scrollIntoView({block: 'center'}); const box = element.getBoundingClientRect();"
            "return [box.x + box.width / 2, box.y + box.height / 2] })()"
        )
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for kind in ["mousePressed", "mouseReleased"] * click:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def requests(self):
        sent = [event["params"] for event in self.events if event["method"] == "Network.requestWillBeSent"]
        return [params["request"]["url"] for params in sent if not params["request"]["url"].startswith("data:")]

    def problems(self):
        """Exceptions, and whatever was written to the console."""
        kinds = ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"]
        return [event["params"] for event in self.events if event["method"] in kinds]

    def close(self):
        self.process.stdin.close()  # On which Chromium quits.
        self.process.wait(timeout=60)
        self.process.stdout.close()
