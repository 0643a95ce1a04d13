"""Runs the benchmark programs of a build, each beside its peers in Python.

A suite NAME is the program bench/facet_bench_NAME. If bench/NAME/peers.py exists, its function
`peers(case, gpu)` yields a name and a job for each peer that is installed and can do that case.
"""

import argparse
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


def time_peers(
    script: Path, cases: list[str], gpu: bool, budget: float
) -> dict[str, dict[str, float]]:
    peers = runpy.run_path(str(script))["peers"]
    times = {}
    for case in cases:
        times[case] = {name: median_seconds(job, budget) for name, job in peers(case, gpu)}
        for name, seconds in times[case].items():
            print(f"{case}/{name} {seconds * 1e6:.1f} us", file=sys.stderr)
    return times


def run_suite(program: Path, script: Path, options: list[str], budget: float) -> None:
    environment = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", **os.environ}
    command = [str(program), f"--seconds={budget}", *options]
    times = {}
    if script.exists():
        listed = json.loads(subprocess.check_output([*command, "--list"], env=environment))
        # In a process of their own, so that their threads and memory are gone afterwards.
        with ProcessPoolExecutor(1) as pool:
            times = pool.submit(time_peers, script, listed["cases"], listed["gpu"], budget).result()
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(times, file)
        file.flush()
        subprocess.run([*command, f"--peers={file.name}"], env=environment, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to the programs.", allow_abbrev=False
    )
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--suite", action="append", help="only this suite; may be repeated")
    parser.add_argument("--seconds", type=float, default=0.1, help="how long to repeat each job")
    arguments, options = parser.parse_known_args()
    programs = {
        program.name.removeprefix("facet_bench_"): program
        for program in sorted(arguments.build.glob("bench/facet_bench_*"))
        if program.is_file()
    }
    for suite in arguments.suite or programs:
        if suite not in programs:
            parser.error(f"there is no suite {suite}; this build has {', '.join(programs)}")
        script = Path(__file__).parent / suite / "peers.py"
        try:
            run_suite(programs[suite], script, options, arguments.seconds)
        except subprocess.CalledProcessError as error:
            sys.exit(error.returncode)


if __name__ == "__main__":
    main()
