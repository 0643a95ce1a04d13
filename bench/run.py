"""Runs the facet-bench of a build beside its peers in Python, and then facet-bench-mpi.

For each case of a suite, the function `peers(case)` of bench/SUITE/peers.py yields a name and a
job for each peer that is installed and can do it. A case is an entry of `facet-bench --list`.
"""

import argparse
import itertools
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any


def median_seconds(job: Callable[[], object], budget: float) -> float:
    """Times a job as support/main.cpp does, but always warms up: a peer may compile at first."""

    def run() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    run()
    times = [run()]
    while times[0] <= 3 * budget and (len(times) < 3 or sum(times) < budget):
        times.append(run())
    return statistics.median(times)


def time_peers(cases: list[dict[str, Any]], budget: float) -> dict[str, dict[str, float]]:
    peers = runpy.run_path(str(Path(__file__).parent / cases[0]["suite"] / "peers.py"))["peers"]
    times = {}
    for case in cases:
        row = case["name"]
        times[row] = {name: median_seconds(job, budget) for name, job in peers(case)}
        for name, seconds in times[row].items():
            print(f"{row}/{name} {seconds * 1e6:.1f} us", file=sys.stderr)
    return times


def run(programs: Path, options: list[str], budget: float) -> None:
    environment = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", **os.environ}
    command = [str(programs / "facet-bench"), f"--seconds={budget}", *options]
    cases = json.loads(subprocess.check_output([*command, "--list"], env=environment))
    times: dict[str, dict[str, float]] = {}
    for _, suite in itertools.groupby(cases, lambda case: case["suite"]):
        # In a process of their own, so that their threads and memory are gone afterwards.
        with ProcessPoolExecutor(1) as pool:
            times |= pool.submit(time_peers, list(suite), budget).result()
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(times, file)
        file.flush()
        subprocess.run([*command, f"--peers={file.name}"], env=environment, check=True)
    if not options and (programs / "facet-bench-mpi").exists():
        ranks = ["mpiexec", "-n", "2", str(programs / "facet-bench-mpi")]
        subprocess.run(ranks, env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to facet-bench alone.", allow_abbrev=False
    )
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--seconds", type=float, default=0.1, help="how long to repeat each job")
    arguments, options = parser.parse_known_args()
    try:
        run(arguments.build / "bin", options, arguments.seconds)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)


if __name__ == "__main__":
    main()
