"""NumPy on the CPU, and CuPy and torch on a GPU, for the cases that cases.cpp names."""

import functools
import importlib
import importlib.util
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Job = Callable[[], object]
TYPES = {"f32": "float32", "f64": "float64", "i32": "int32"}


@functools.lru_cache(maxsize=6)
def draw(library: str, kind: str, size: int, shape: str, seed: int, scale: int = 1) -> Any:
    """The distributions of inputs.cpp, as an array of NumPy's or CuPy's."""
    xp = importlib.import_module(library)
    generator = xp.random.default_rng(seed)
    if shape == "normal":
        values = 0.5 + 0.01 * generator.standard_normal(size)
    elif shape == "sorted":
        values = (xp.arange(size) + 0.5) / size
    else:
        values = generator.random(size)
    if shape == "spike":
        values = xp.where(generator.random(size) < 0.9, 0.3141592, values)
    return (values * scale).astype(TYPES[kind])


def uneven_edges(bins: int) -> Any:
    place = np.arange(bins, dtype=float)
    return np.append((place + 0.4 * np.sin(place * place)) / bins, 1)


class Problem:
    """The arrays of one case, and what each library does with them."""

    def __init__(self, case: dict[str, Any], library: str) -> None:
        table, name = case["name"].split("/")
        kind, self.job, *rest = name.split()
        self.xp = importlib.import_module(library)
        size = 2**25 if library == "numpy" else 2**26 if table == "several axes" else 2**28
        size >>= case["shrink"]
        bins, _, rank = (rest[0] if rest else "1").partition("^")
        self.bins = int(bins)
        shape = rest[1] if len(rest) > 1 else "flat"
        scale = self.bins if self.job == "bincount" else 1
        self.axes = [draw(library, kind, size, shape, d, scale) for d in range(int(rank or 1))]
        self.weights = draw(library, kind, size, "flat", 9) if "weighted" in rest else None
        self.edges = None
        if self.job in ("edges", "digitize"):
            self.edges = self.xp.asarray(uneven_edges(self.bins).astype(TYPES[kind]))

    def in_numpy_style(self) -> Job:
        xp, x, edges, weights = self.xp, self.axes[0], self.edges, self.weights
        if self.job == "range":
            return lambda: (x.min(), x.max())
        if self.job == "digitize":
            return lambda: xp.searchsorted(edges, x, side="right")
        if self.job == "bincount":
            return lambda: xp.bincount(x)
        if len(self.axes) > 1:
            points = xp.stack(self.axes).T
            ranges = [(0, 1)] * len(self.axes)
            return lambda: xp.histogramdd(points, self.bins, ranges, weights=weights)
        if edges is None:
            return lambda: xp.histogram(x, self.bins, (0, 1), weights=weights)
        return lambda: xp.histogram(x, edges, weights=weights)

    def in_torch(self, torch: Any) -> Job:
        axes = [torch.from_dlpack(axis) for axis in self.axes]
        x, bins = axes[0], self.bins
        edges, weights = (
            None if array is None else torch.from_dlpack(array)
            for array in (self.edges, self.weights)
        )
        if self.job == "range":
            return lambda: torch.aminmax(x)
        if self.job == "digitize":
            return lambda: torch.bucketize(x, edges, right=True)
        if self.job == "bincount":
            return lambda: torch.bincount(x)
        if edges is not None:
            return lambda: torch.bincount(
                torch.bucketize(x, edges, out_int32=True, right=True), weights, bins + 2
            )
        if weights is None:
            return lambda: torch.histc(x, bins, 0, 1)

        def weighted() -> object:
            # It has no weighted histogram on a GPU. This trusts the samples to be in range.
            cells = (x * bins).int()
            for axis in axes[1:]:
                cells = torch.add((axis * bins).int(), cells, alpha=bins)
            return torch.bincount(cells, weights, bins ** len(axes))

        return weighted


def peers(case: dict[str, Any]) -> Iterator[tuple[str, Job]]:
    table = case["name"].split("/")[0]
    if not case["gpu"]:
        if table == "functions":
            yield "NumPy", Problem(case, "numpy").in_numpy_style()
        return
    if table not in ("one axis", "several axes", "functions"):
        return
    if importlib.util.find_spec("cupy") is None:
        return
    problem = Problem(case, "cupy")
    wait = problem.xp.cuda.Device().synchronize

    def waited(job: Job) -> Job:
        return lambda: (job(), wait())

    yield "CuPy", waited(problem.in_numpy_style())
    if importlib.util.find_spec("torch") is not None:
        yield "torch", waited(problem.in_torch(importlib.import_module("torch")))
