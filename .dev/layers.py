"""Checks the includes of the given files, from the root of the checkout.

A subject includes only from the subjects before it. Of their headers it may include the public
ones, under include/, and those private ones, under src/, that they share.
"""

import fnmatch
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each subject in order, with the private headers that it shares.
SHARED: dict[str, list[str]] = {
    "core": ["*"],
    "device": ["backend/probe.hpp", "backend/sycl.hpp"],
    "exec": ["*"],
    "histogram": [
        "axis/axis_data.hpp",
        "binning/summary.hpp",
        "fill/fill.hpp",
        "fill/host/driver.hpp",
    ],
    "array": ["storage.hpp"],
    "sparse": [],
    "expression": [
        "bytecode.hpp",
        "evaluate.hpp",
        "fill/fused_fill.hpp",
        "numbers.hpp",
        "opcodes.hpp",
        "reducer.hpp",
    ],
    "runtime": [],
    "graph": ["parse/nodes.hpp", "parse/scanner.hpp"],
    "io": ["text.hpp"],
    "mpi": [],
    "cli": [],
}

# These subjects are optional by themselves, so only the program may use them.
LEAVES = ["io", "mpi"]

# The public headers of two subjects share one folder.
EXPRESSION_HEADERS = ["ops/opcode.hpp", "ops/program.hpp", "ops/types.hpp"]


def subject_of(path: str) -> str:
    """The path starts in src/ or include/facet/."""
    folder = re.split(r"[/.]", path)[0]
    if folder != "ops":
        return folder
    return "expression" if path in EXPRESSION_HEADERS else "runtime"


def faults_in(file: Path) -> Iterator[str]:
    order = list(SHARED)
    own = subject_of(re.sub(r"^(src|include/facet)/", "", file.as_posix()))
    for public, private in re.findall(r'^#include (?:<facet/(.+)>|"(.+)")', file.read_text(), re.M):
        if private and ".." not in private and (file.parent / private).exists():
            continue
        header = public or private
        other = subject_of(header)
        if other == own:
            continue
        if other not in order:
            yield f"{header} must be named from src/"
        elif order.index(other) > order.index(own) or (other in LEAVES and own != "cli"):
            yield f"{own} may not use {other}, as it does with {header}"
        elif private and not any(fnmatch.fnmatch(private, f"{other}/{s}") for s in SHARED[other]):
            yield f"{header} is private to {other}"


if __name__ == "__main__":
    faults = [f"{name}: {fault}" for name in sys.argv[1:] for fault in faults_in(Path(name))]
    sys.exit("\n".join(faults) or 0)
