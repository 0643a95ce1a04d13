"""SciPy, for the cases that set_up.cpp names."""

import importlib
import importlib.util
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

SIZE = 1_000_000


def draw(entries: int, order: str) -> Any:
    """A COO matrix that, like Facet's, does not know in which order its entries are."""
    generator = np.random.default_rng(1)
    rows, columns = generator.integers(SIZE, size=(2, entries), dtype=np.int32)
    if order != "shuffled":
        places = np.unique(rows.astype(np.int64) * SIZE + columns)
        rows, columns = (part.astype(np.int32) for part in np.divmod(places, SIZE))
    if order == "by columns":
        rows, columns = columns, rows
    values = generator.random(len(rows))
    coo_array = importlib.import_module("scipy.sparse").coo_array
    return coo_array((values, (rows, columns)), shape=(SIZE, SIZE))


def peers(case: dict[str, Any]) -> Iterator[tuple[str, Callable[[], object]]]:
    table, name = case["name"].split("/")
    if table not in ("COO to CSR", "reading") or not importlib.util.find_spec("scipy"):
        return
    entries, order = name.split(maxsplit=1)
    matrix = draw(int(entries), order)
    if table == "COO to CSR":
        yield "SciPy", matrix.tocsr
        return
    files = importlib.import_module("scipy.io")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.mtx"
        files.mmwrite(path, matrix, symmetry="general")
        yield "SciPy", lambda: files.mmread(path, spmatrix=False)
