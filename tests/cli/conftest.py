import json
import os
import pty
import subprocess

import numpy as np
import pytest


class Program:
    """Runs `facet` in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.path = os.path.abspath(os.environ["FACET"])

    def save(self, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)

    def command(self, words):
        return [self.path, *(words.split() if isinstance(words, str) else map(str, words))]

    def run(self, words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run(self.command(words), cwd=self.folder, check=False, **options)

    def text(self, words):
        result = self.run(words)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode()

    def error(self, words):
        result = self.run(words)
        assert (result.returncode, result.stdout) == (1, b"")
        assert result.stderr.startswith(b"facet: ")
        assert result.stderr.count(b"facet: ") == 1
        return result.stderr.decode()

    def hist(self, words):
        return Histogram(json.loads(self.text(f"hist {words} --json")))

    def on_terminal(self, words, stream, **variables):
        """What it writes to "stdout" or "stderr" when that is a terminal."""
        if os.environ.get("FACET_CROSS_BUILT") == "1":
            pytest.skip("QEMU 7 lacks TCGETS2, by which a new C library recognises a terminal")
        reader, writer = pty.openpty()
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "COLORTERM": ""} | variables
        streams = {"stdout": subprocess.DEVNULL, stream: writer}
        with subprocess.Popen(
            self.command(words), cwd=self.folder, env=environment, **streams
        ) as process:
            os.close(writer)
            text = b""
            with pytest.raises(OSError):  # The end of a terminal's output.
                while True:
                    text += os.read(reader, 4096)
        os.close(reader)
        assert process.returncode == 0
        return text.decode()


class Histogram:
    def __init__(self, document):
        self.document = document
        entry = document["histogram"]
        self.axes = entry["axes"]
        self.storage = entry["storage"]
        self.values = np.array(self.storage["values"])
        own = entry["writer_info"]["facet"]
        self.tallies = (own["dropped"], own["nan"])

    def edges(self, k=0):
        axis = self.axes[k]
        if axis["type"] == "variable":
            return np.array(axis["edges"])
        return np.linspace(axis["lower"], axis["upper"], axis["bins"] + 1)


@pytest.fixture
def facet(tmp_path):
    return Program(tmp_path)
