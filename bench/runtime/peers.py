"""One small call in TensorFlow's eager mode, dpnp and NumPy, from Python.

As for Facet, the time is the host's: no job waits for its device.
"""

import importlib
import importlib.util
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Job = Callable[[], object]


def job_for(case: str, x: Any, add: Any, sqrt: Any, total: Any) -> Job:
    jobs: dict[str, Job] = {
        "add f32": lambda: add(x, x),
        "add f64 and a literal": lambda: add(x, 2),
        "sqrt f64": lambda: sqrt(x),
        "sum f64": lambda: total(x),
    }
    return jobs[case]


def peers(case: dict[str, Any]) -> Iterator[tuple[str, Job]]:
    table, name = case["name"].split("/")
    if table != "one call" or case["gpu"]:
        return
    values = np.arange(16, dtype="float32" if "f32" in name else "float64")
    yield "NumPy", job_for(name, values, np.add, np.sqrt, np.sum)
    if importlib.util.find_spec("tensorflow"):
        tf = importlib.import_module("tensorflow")
        yield "TensorFlow eager", job_for(name, tf.constant(values), tf.add, tf.sqrt, tf.reduce_sum)
    if importlib.util.find_spec("dpnp") and importlib.import_module("dpctl").has_cpu_devices():
        dpnp = importlib.import_module("dpnp")
        x = dpnp.asarray(values, device="cpu")
        yield "dpnp", job_for(name, x, dpnp.add, dpnp.sqrt, dpnp.sum)
