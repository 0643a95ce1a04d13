"""Facet reads what SciPy writes, and SciPy reads what Facet writes."""

import itertools
import os
import subprocess

import numpy as np
import scipy.io
import scipy.sparse

MIRRORS = {
    "general": lambda a: a,
    "symmetric": lambda a: a + a.T,
    "skew-symmetric": lambda a: a - a.T,
    "hermitian": lambda a: a + a.conj().T,
}


def random_matrix(random, field):
    shape = (40, 40)
    values = random.normal(size=shape) * 10.0 ** random.integers(-200, 200, size=shape)
    if field == "complex":
        values = values + 1j * random.normal(size=shape)
    if field == "integer":
        values = random.integers(-(2**51), 2**51, size=shape)
    return values * (random.random(shape) < 0.2)


def test_every_format_field_and_symmetry_survives(tmp_path):
    random = np.random.default_rng(1)
    fields = ["real", "integer", "complex", "pattern"]
    cases = []
    for dense, field, symmetry in itertools.product([False, True], fields, MIRRORS):
        if field == "pattern" and (dense or symmetry not in ("general", "symmetric")):
            continue
        expected = MIRRORS[symmetry](random_matrix(random, field))
        if field == "pattern":
            expected = (expected != 0) * 1.0
        source = tmp_path / f"{dense}-{field}-{symmetry}.mtx"
        matrix = expected if dense else scipy.sparse.coo_array(expected)
        scipy.io.mmwrite(source, matrix, comment="two\nlines", field=field, symmetry=symmetry)
        cases.append((source, source.with_suffix(".out.mtx"), expected, dense))

    paths = [path for case in cases for path in case[:2]]
    subprocess.run([os.environ["MATRIX_MARKET_COPY"], *paths], check=True)

    for source, copy, expected, dense in cases:
        matrix = scipy.io.mmread(copy, spmatrix=False)
        assert np.array_equal(matrix if dense else matrix.toarray(), expected), source.name
