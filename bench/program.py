"""Times `facet hist` on a large file beside a NumPy script: program.py FACET [GIGABYTES]."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SCRIPT = "import sys, numpy; print(numpy.histogram(numpy.load(sys.argv[1], 'r'), 256{})[0])"


def measure(command: list[str]) -> str:
    """The time, and the most resident memory, mapped pages of the file included."""
    start = time.perf_counter()
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().split()
            if "VmHWM:" in status:
                peak = int(status[status.index("VmHWM:") + 1])
            time.sleep(0.005)
    if process.returncode != 0:
        sys.exit(f"{command} failed")
    return f"{time.perf_counter() - start:.2f} s, {peak / 1000:.0f} MB"


def main(facet: str, gigabytes: str = "4") -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/samples.npy"
        piece = np.random.default_rng(1).standard_normal(10_000_000, np.float32)
        np.save(path, np.tile(piece, round(float(gigabytes) * 25)))
        print("| Range | `facet hist` | NumPy |\n|---|---|---|")
        for name, options, argument in (("given", "--range -4 4", ", (-4, 4)"), ("found", "", "")):
            ours = [facet, "hist", path, "--device", "cpu", "--bins", "256", *options.split()]
            theirs = [sys.executable, "-c", SCRIPT.format(argument), path]
            print(f"| {name} | {measure(ours)} | {measure(theirs)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
