"""NumExpr on the CPU, and eager CuPy and torch on a GPU, for the cases of cases.cpp."""

import functools
import importlib
import importlib.util
from collections.abc import Callable, Iterator
from typing import Any

Job = Callable[[], object]
BINS, LOWER, UPPER = 256, -100, 200


@functools.lru_cache(maxsize=1)
def draw(library: str, kind: str, size: int) -> dict[str, Any]:
    generator = importlib.import_module(library).random.default_rng(1)
    dtype = {"f32": "float32", "f64": "float64"}[kind]
    return {name: 100 * generator.random(size, dtype) for name in "xyzw"}


def in_numexpr(text: str, ending: str, arrays: dict[str, Any], threads: int) -> Job:
    numexpr = importlib.import_module("numexpr")
    numexpr.set_num_threads(threads)
    out = arrays["x"].copy()

    def evaluate(source: str) -> Any:
        return numexpr.evaluate(source, arrays, out=out, casting="same_kind")

    if ending == "array":
        return lambda: evaluate(text)
    if ending == "sum":  # Its own reductions take one thread, and longer.
        return lambda: evaluate(text).sum()
    boost = importlib.import_module("boost_histogram")
    kept = boost.Histogram(boost.axis.Regular(BINS, LOWER, UPPER))
    # A value out of range is faster than a selection.
    masked = f"where(z > 50, {text}, {2 * UPPER})"
    return lambda: kept.fill(evaluate(masked), weight=arrays["w"], threads=threads)


def eagerly(text: str, ending: str, arrays: dict[str, Any], xp: Any) -> Job:
    code = compile(text, "formula", "eval")
    names = arrays | {"sqrt": xp.sqrt, "abs": xp.abs}

    def histogram() -> object:
        # Both count faster by indices than by their histograms, where they have weighted ones.
        scaled = xp.clip((eval(code, names) - LOWER) * (BINS / (UPPER - LOWER)) + 1, 0, BINS + 1)
        cells = xp.asarray(scaled, dtype=xp.int32)
        return xp.bincount(cells, arrays["w"] * (arrays["z"] > 50), BINS + 2)

    jobs: dict[str, Job] = {
        "array": lambda: eval(code, names),
        "sum": lambda: eval(code, names).sum(),
        "histogram": histogram,
    }
    return jobs[ending]


def peers(case: dict[str, Any]) -> Iterator[tuple[str, Job]]:
    table, name = case["name"].split("/")
    if table != "expressions":
        return
    kind, ending, *_ = name.split()
    size, text = case["detail"].split(maxsplit=1)
    if not case["gpu"]:
        if importlib.util.find_spec("numexpr") and importlib.util.find_spec("boost_histogram"):
            arrays = draw("numpy", kind, int(size))
            yield "NumExpr", in_numexpr(text, ending, arrays, case["threads"])
        return
    if importlib.util.find_spec("cupy") is None:
        return
    cupy = importlib.import_module("cupy")
    arrays = draw("cupy", kind, int(size))

    def waited(job: Job) -> Job:
        return lambda: (job(), cupy.cuda.Device().synchronize())

    yield "CuPy", waited(eagerly(text, ending, arrays, cupy))
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        tensors = {name: torch.from_dlpack(array) for name, array in arrays.items()}
        yield "torch", waited(eagerly(text, ending, tensors, torch))
