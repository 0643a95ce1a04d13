"""The histograms of Python's libraries, for the cases of cases.cpp."""

import importlib
import importlib.util
from collections.abc import Callable, Iterator
from typing import Any

Job = Callable[[], object]
TYPES = {"u8": "u1", "i32": "i4", "i64": "i8", "f16": "f2", "f32": "f4", "f64": "f8"}


def installed(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


class Problem:
    def __init__(self, detail: str, xp: Any) -> None:
        size, kind, text, bins, lower, upper, weighted, stride, offset = detail.split(";")
        self.size, self.bins, self.range = int(size), int(bins), (float(lower), float(upper))

        def draw(source: str, count: int) -> Any:
            # A piece that no cache holds is repeated, which saves most of the time.
            u, v = xp.random.default_rng(count).random((2, min(count, 1 << 24)))
            piece = eval(source, vars(xp) | {"u": u, "v": v}).astype(TYPES[kind])
            return xp.tile(piece, -(-count // piece.size))[:count]

        self.x = draw(text, self.size * int(stride) + int(offset))[int(offset) :: int(stride)]
        self.weights = draw("u", self.size) if weighted == "1" else None
        self.edges = None
        if self.range[0] > 0:
            self.edges = xp.asarray(installed("numpy").geomspace(*self.range, self.bins + 1))

    def in_numpy_style(self, xp: Any) -> Job:
        x, weights, edges = (
            None if one is None else xp.asarray(one) for one in (self.x, self.weights, self.edges)
        )
        if edges is not None:
            return lambda: xp.histogram(x, edges, weights=weights)
        return lambda: xp.histogram(x, self.bins, self.range, weights=weights)

    def in_torch(self, torch: Any) -> Job:
        x, bins = torch.from_dlpack(self.x), self.bins
        weights = None if self.weights is None else torch.from_dlpack(self.weights)
        if self.edges is not None:
            edges = torch.from_dlpack(self.edges).to(x.dtype)
            return lambda: torch.bincount(torch.bucketize(x, edges, out_int32=True), weights)
        if weights is not None:
            return lambda: torch.bincount((x * bins + 1).int().clamp_(0, bins + 1), weights)
        if x.dtype in (torch.float16, torch.uint8):  # Its counts would be of that type.
            return lambda: torch.histc(x.float(), bins, *self.range)
        return lambda: torch.histc(x, bins, *self.range)


def on_host(problem: Problem, threads: int) -> Iterator[tuple[str, Job]]:
    x, weights = problem.x, problem.weights
    if boost := installed("boost_histogram"):
        scale = None if problem.edges is None else boost.axis.transform.log
        kept = boost.Histogram(boost.axis.Regular(problem.bins, *problem.range, transform=scale))
        many = threads if problem.size > 100_000 and threads > 1 else None
        if problem.size < 500_000_000:  # It converts all samples to doubles first.
            yield "boost-histogram", lambda: kept.fill(x, weight=weights, threads=many)
    if problem.size > 20_000_000 and threads > 4:
        return  # One thread cannot be the fastest, and would take minutes to show it.
    yield "NumPy", problem.in_numpy_style(installed("numpy"))
    if (fast := installed("fast_histogram")) and problem.edges is None:
        yield "fast-histogram", lambda: fast.histogram1d(x, problem.bins, problem.range, weights)
    if (dpnp := installed("dpnp")) and installed("dpctl").has_cpu_devices():
        job, queue = problem.in_numpy_style(dpnp), dpnp.empty(0).sycl_queue
        yield "dpnp", lambda: (job(), queue.wait())  # It returns before its work is done.


def peers(case: dict[str, Any]) -> Iterator[tuple[str, Job]]:
    if not case["gpu"]:
        yield from on_host(Problem(case["detail"], installed("numpy")), case["threads"])
    elif cupy := installed("cupy"):
        problem = Problem(case["detail"], cupy)

        def waited(job: Job) -> Job:
            return lambda: (job(), cupy.cuda.Device().synchronize())

        yield "CuPy", waited(problem.in_numpy_style(cupy))
        if torch := installed("torch"):
            yield "torch", waited(problem.in_torch(torch))
