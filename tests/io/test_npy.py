"""Facet reads what NumPy writes, and NumPy reads what Facet writes."""

import gzip
import itertools
import math
import os
import subprocess

import numpy as np
import pytest

TYPES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
SHAPES = [(), (0,), (5,), (2, 0, 3), (1, 6), (2, 3), (2,) * 8]
ARRAYS = [(code, (3, 1, 4, 5)) for code in TYPES] + [("c8", shape) for shape in SHAPES]


def copy(paths, order="C", piece=100):
    command = [os.environ["NPY_COPY"], order, str(piece), *paths]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def random_array(random, code, shape):
    """Any bit pattern, so NaNs with payloads too."""
    limit = 2 if code == "b1" else 256
    count = math.prod(shape) * np.dtype(code).itemsize
    return random.integers(limit, size=count, dtype="u1").view(code).reshape(shape)


@pytest.mark.parametrize(
    ("version", "order", "piece"), [((1, 0), "C", 7), ((2, 0), "F", 7), ((3, 0), "C", 1000)]
)
def test_every_type_shape_and_order_survives(tmp_path, version, order, piece):
    random = np.random.default_rng(1)
    cases = []
    for (code, shape), swapped, stored in itertools.product(ARRAYS, [False, True], "CF"):
        expected = random_array(random, code, shape)
        array = expected.byteswap().view(expected.dtype.newbyteorder()) if swapped else expected
        source = tmp_path / f"{code}-{shape}-{swapped}-{stored}.npy"
        with source.open("wb") as file:
            np.lib.format.write_array(file, array.copy(order=stored), version=version)
        cases.append((source, source.with_suffix(".out"), expected))

    result = copy([path for case in cases for path in case[:2]], order, piece)
    assert result.returncode == 0, result.stderr
    for source, output, expected in cases:
        got = np.load(output)
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape), source
        assert got.tobytes() == expected.tobytes(), source


def test_type_may_be_a_letter_or_a_name(tmp_path):
    letters = "?bhiqBHIQefdFD"
    for spelling in [*(">" + one for one in letters), *(np.dtype(one).name for one in letters)]:
        expected = np.array([0, 1, 100], spelling)
        with (tmp_path / "in.npy").open("wb") as file:
            header = {"descr": spelling, "fortran_order": False, "shape": (3,)}
            np.lib.format.write_array_header_1_0(file, header)
            file.write(expected.tobytes())
        assert copy([tmp_path / "in.npy", tmp_path / "out.npy"]).returncode == 0
        got = np.load(tmp_path / "out.npy")
        assert (got.dtype.name, got.tolist()) == (expected.dtype.name, expected.tolist())


def test_written_file_is_the_one_numpy_writes(tmp_path):
    np.save(tmp_path / "in.npy", np.arange(6.0).reshape(2, 3))
    assert copy([tmp_path / "in.npy", tmp_path / "out.npy"]).returncode == 0
    assert (tmp_path / "out.npy").read_bytes() == (tmp_path / "in.npy").read_bytes()


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda file: np.save(file, np.array(["text"])), "type '<U4'"),
        (lambda file: np.save(file, np.zeros(2, "M8[s]")), "type '<M8[s]'"),
        (lambda file: np.save(file, np.array([{}, 1])), "pickled Python objects"),
        (lambda file: np.save(file, np.zeros(2, [("x", "f8")])), "a structured array"),
        (lambda file: np.save(file, np.zeros((1,) * 9)), "more than 8 dimensions"),
        (lambda file: [np.save(file, [1]), np.save(file, [2])], "more than one array"),
        (lambda file: np.savez(file, x=[1]), "zip archive"),
        (lambda file: np.savetxt(file, [1.5]), "no .npy file: it starts with '1.5"),
        (lambda file: file.write(gzip.compress(b"\x93NUMPY")), "compressed"),
    ],
)
def test_refusal_names_file_and_cause(tmp_path, save, cause):
    with (tmp_path / "in.npy").open("wb") as file:
        save(file)
    result = copy([tmp_path / "in.npy", tmp_path / "out.npy"])
    assert result.returncode == 1
    assert "in.npy: " in result.stderr
    assert cause in result.stderr
