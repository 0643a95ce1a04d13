"""`facet hist` gives what NumPy gives, on seeded inputs where NumPy is right."""

import json
import subprocess
import sys
from decimal import Decimal, localcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

RULES = ["auto", "fd", "doane", "scott", "stone", "rice", "sturges", "sqrt"]
TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
DATA = {
    "normal": lambda random, n: random.normal(3, 2, n),
    "flat": lambda random, n: random.uniform(-1e-3, 1e-3, n),
    "skewed": lambda random, n: -random.lognormal(0, 1, n),
    "two_peaks": lambda random, n: random.normal(random.choice([-50, 1000], n), 30),
    "heavy_tails": lambda random, n: random.standard_t(2, n),
    "far_from_zero": lambda random, n: random.normal(1e9, 1, n),
    "mostly_constant": lambda random, n: np.where(random.random(n) < 0.9, 1, random.random(n)),
    "f32": lambda random, n: random.gamma(2, 1, n).astype("f4"),
    "few_integers": lambda random, n: random.integers(0, 6, n),
    "integers": lambda random, n: random.integers(-30000, 30000, n).astype("i4"),
}

pytestmark = pytest.mark.filterwarnings("ignore:The number of bins estimated")


def widened(x):
    """NumPy works out the edges of narrow floats in their own type."""
    return x.astype("f8") if x.dtype.kind in "fb" else x


def assert_like_numpy(got, x, bins, limits=None):
    counts, edges = np.histogram(widened(x), bins, limits)
    assert_array_equal(got.edges(), edges)
    assert_array_equal(got.values, counts)
    assert got.tallies == (x.size - counts.sum(), 0)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("kind", DATA)
def test_rule(facet, kind, rule):
    for n in [3, 46, 1001, 20_002]:
        x = DATA[kind](np.random.default_rng(n), n)
        facet.save(x=x)
        assert_like_numpy(facet.hist(f"x.npy --bins {rule}"), x, rule)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("limits", [(-1, 0.5), (-20, 30), (50, 60)])
def test_rule_within_a_range(facet, limits, rule):
    x = np.random.default_rng(1).normal(0, 1, 3000)
    facet.save(x=x)
    got = facet.hist(f"x.npy --bins {rule} --range {limits[0]} {limits[1]}")
    assert_like_numpy(got, x, rule, limits)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("x", [[], [2.5], [1.0, 4.0], [7.0] * 20, list(range(16))], ids=len)
def test_rule_on_few_samples(facet, x, rule):
    facet.save(x=x)
    assert_like_numpy(facet.hist(f"x.npy --bins {rule}"), np.array(x), rule)


@pytest.mark.parametrize("rule", RULES)
def test_rule_ignores_nan(facet, rule):
    x = np.random.default_rng(2).normal(0, 1, 500)
    facet.save(x=np.insert(x, [0, 9, 500], np.nan))
    got = facet.hist(f"x.npy --bins {rule}")
    assert_array_equal(got.values, np.histogram(x, rule)[0])
    assert got.tallies == (0, 3)


def test_rule_with_an_outlier(facet):
    facet.save(x=[*range(8), 1e14])
    assert facet.hist("x.npy --bins auto").values.tolist() == [8, 0, 0, 0, 0, 1]
    assert "limit" in facet.error("hist x.npy --bins fd")


@pytest.mark.parametrize("code", TYPES)
def test_sample_type(facet, code):
    x = (np.random.default_rng(3).random(5000) * (2 if code == "?" else 120)).astype("f4")
    x = (x > 1) if code == "?" else x.astype(code)
    facet.save(x=x, swapped=x.astype(x.dtype.newbyteorder()))
    assert_like_numpy(facet.hist("x.npy"), x, 10)
    assert_like_numpy(facet.hist("swapped.npy --bins 37 --range 0.5 99"), x, 37, (0.5, 99))
    assert_like_numpy(facet.hist("x.npy --edges 0,1,2.5,80"), x, [0, 1, 2.5, 80])


@pytest.mark.parametrize("weights", [None, "f8", "f4", "i2", "u8", "?"])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_several_axes(facet, rank, weights):
    random = np.random.default_rng(rank)
    n = 50_001
    columns = [
        random.normal(0, 1, n),
        random.gamma(2, 1, n).astype("f4"),
        random.integers(9, size=n),
    ]
    w = (random.random(n) * 9).astype(weights or "f8")
    facet.save(x=columns[0], y=columns[1], z=columns[2], w=w)
    options = ["--bins 17 --range -2 1.5", "--edges 0,0.3,1,2,7", "--bins 5"][:rank]
    words = " ".join(["x.npy", "y.npy", "z.npy"][:rank])
    words += "".join(f" --axis {k} {option}" for k, option in enumerate(options))
    got = facet.hist(words + (" --weights w.npy" if weights else ""))

    def expected(weights):
        bins, limits = [17, [0, 0.3, 1, 2, 7], 5][:rank], [(-2, 1.5), None, None][:rank]
        return np.histogramdd(np.array(columns[:rank], "f8").T, bins, limits, weights=weights)

    counts, edges = expected(None)
    assert got.tallies == (n - counts.sum(), 0)
    for k in range(rank):
        assert_array_equal(got.edges(k), edges[k])
    if weights in ["f8", "f4"]:
        assert_allclose(got.values, expected(w.astype("f8"))[0], rtol=1e-12)
        assert_allclose(got.storage["variances"], expected(w.astype("f8") ** 2)[0], rtol=1e-12)
    else:
        assert got.storage["type"] == "int"
        assert_array_equal(got.values, expected(w.astype("f8"))[0] if weights else counts)


def test_rule_for_each_axis(facet):
    x, y = np.random.default_rng(4).normal(0, 1, (2, 4000))
    facet.save(x=x, y=y)
    bins = [np.histogram_bin_edges(x, "fd"), np.histogram_bin_edges(y, "sturges")]
    got = facet.hist("x.npy y.npy --bins fd --bins sturges")
    assert_array_equal(got.values, np.histogram2d(x, y, bins)[0])


def test_complex_samples_and_weights(facet):
    random = np.random.default_rng(5)
    z = random.integers(3, size=300) + 1j * random.integers(-2, 3, size=300)
    facet.save(z=z, x=z.real)
    expected = np.histogram(z, np.array([-1j, 1 - 1.5e-1j, 1 + 1j, 2]))[0]
    assert_array_equal(facet.hist("z.npy --edges -1j,1-1.5e-1j,1+1j,2").values, expected)
    got = facet.hist("x.npy --bins 3 --weights z.npy")
    imaginary = np.array(got.document["histogram: imaginary"]["storage"]["values"])
    assert_array_equal(got.values + 1j * imaginary, np.histogram(z.real, 3, weights=z)[0])


@pytest.mark.parametrize("limits", ["", "--range 0.01 30"])
def test_log_axis(facet, limits):
    x = np.random.default_rng(6).lognormal(0, 2, 9000)
    facet.save(x=x)
    got = facet.hist(f"x.npy --log --bins 24 {limits}")
    ends = (0.01, 30) if limits else (x.min(), x.max())
    assert_allclose(got.edges(), np.geomspace(*ends, 25), rtol=1e-14)
    assert_array_equal(got.values, np.histogram(x, got.edges())[0])


@pytest.mark.parametrize(
    ("lower", "upper"), [("0.003", "7e5"), ("-12.5", "-0.1"), ("3e-320", "1.7e308"), ("1", "1.001")]
)
def test_log_edges_are_correctly_rounded(facet, lower, upper):
    facet.save(x=[1.0])
    with localcontext(prec=60):
        ratio = Decimal(upper) / Decimal(lower)
        edges = [float(Decimal(lower) * ratio ** (Decimal(i) / 997)) for i in range(998)]
    assert_array_equal(facet.hist(f"x.npy --log --bins 997 --range {lower} {upper}").edges(), edges)


@pytest.mark.parametrize(
    ("outside", "values", "dropped"),
    [("drop", [1, 2], 3), ("clamp", [3, 3], 0), ("flow", [2, 1, 2, 1], 0)],
)
def test_outside(facet, outside, values, dropped):
    facet.save(x=[1, np.inf, np.nan, -np.inf, 3, 4, -1])
    got = facet.hist(f"x.npy --bins 2 --range 0 4 --outside {outside}")
    assert (got.values.tolist(), got.tallies) == (values, (dropped, 1))


@pytest.mark.parametrize("orders", ["CCC", "FFF", "CFC", "FFC"])
def test_arrays_pair_up_element_by_element(facet, orders):
    arrays = np.random.default_rng(7).integers(4, size=(3, 5, 6, 7))
    x, y, w = (np.asarray(array, order=order) for array, order in zip(arrays, orders, strict=True))
    facet.save(x=x, y=y, w=w, flat=w.ravel())
    expected = np.histogram2d(x.ravel(), y.ravel(), 4, weights=w.ravel())[0]
    for weights in ["w", "flat"]:
        got = facet.hist(f"x.npy y.npy --bins 4 --weights {weights}.npy")
        assert_array_equal(got.values, expected)


def test_large_file_goes_through_in_pieces(facet):
    """Its first pieces are constant, and its extremes lie in different ones."""
    x = np.lib.format.open_memmap(facet.folder / "x.npy", "w+", "f8", (2**26 + 5,))
    x[[2**24, 2**25, 2**25 + 1, -1]] = [0.25, np.nan, 0.125, 0.375]
    x.flush()
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    )

    def run(name):
        command = [sys.executable, "-c", measure, *facet.command(f"hist {name} --bins 3 --json")]
        result = subprocess.run(command, cwd=facet.folder, capture_output=True, check=True)
        return json.loads(result.stdout)["histogram"], int(result.stderr) * 1024

    facet.save(small=[1.0])
    got, memory = run("x.npy")
    assert (got["axes"][0]["lower"], got["axes"][0]["upper"]) == (0, 0.375)
    assert got["storage"]["values"] == [x.size - 4, 1, 2]
    assert memory - run("small.npy")[1] < x.nbytes / 2

    progress = facet.on_terminal("hist x.npy", "stderr")
    assert "finding the range: 49%" in progress
    assert "filling: 99%" in progress
    assert progress.endswith(" \r")
    assert facet.on_terminal("hist small.npy", "stderr") == ""
