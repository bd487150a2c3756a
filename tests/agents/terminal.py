"""A program on a pseudo-terminal, as a person would run it."""

import contextlib
import os
import re
import select
import subprocess
import time

import psutil

ESCAPE, UP, CLEAR_LINE = "\x1b", "\x1b[A", "\x15"
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>= ]*[A-Za-z]|\x1b\].*?(?:\x07|\x1b\\)|\s")


class Terminal:
    def __init__(self, argv, cwd, env):
        import termios

        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (50, 160))
        env = {**env, "COLUMNS": "160", "LINES": "50"}  # An inherited size would override the terminal's.
        self.process = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=slave, stdout=slave, stderr=slave, start_new_session=True
        )
        os.close(slave)
        self._output = b""

    @property
    def text(self):
        """All that it drew, without styling or white space, which they make by moving the cursor."""
        return _ESCAPES.sub(b"", self._output).decode(errors="replace")

    def wait(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.text[-3000:]
            self._pump()

    def wait_until_still(self, seconds=0.7):
        """An agent draws a spinner for as long as it is busy."""
        drawn, since = self.text, time.monotonic()

        def is_still():
            nonlocal drawn, since
            if self.text != drawn:
                drawn, since = self.text, time.monotonic()
            return time.monotonic() - since > seconds

        self.wait(is_still)

    def expect(self, words):
        self.wait(lambda: "".join(words.split()) in self.text)

    def press(self, keys, pause=0.4):
        self._output = b""
        os.write(self._master, keys.encode())
        until = time.monotonic() + pause  # Keys that arrive together are taken for a paste.
        self.wait(lambda: time.monotonic() > until)

    def enter(self, text):
        self.press(text)
        self.press("\r")

    def _pump(self):
        if select.select([self._master], [], [], 0.05)[0]:
            with contextlib.suppress(OSError):  # How Linux says that the program has gone.
                drawn = os.read(self._master, 1 << 16)
                self._output += drawn
                if b"\x1b[6n" in drawn:
                    os.write(self._master, b"\x1b[1;1R")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(psutil.NoSuchProcess):
            root = psutil.Process(self.process.pid)
            for process in [*root.children(recursive=True), root]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()
        os.close(self._master)
