"""Seeded random expressions on random types: fused, against unfused, against NumPy."""

import ast
import io
import os
import random
import subprocess

import numpy as np
import pytest

TYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()]
REAL = TYPES[:12]
FLOATS = TYPES[10:12]
OPERATORS = "+ + - - * * / // % < >= == & |".split()
FUNCTIONS = {"sqrt": 1, "abs": 1, "floor": 1, "float32": 1, "minimum": 2, "where": 3}
SIZE = 3001

pytestmark = pytest.mark.filterwarnings("ignore")


def expression(rng, operations, operators=OPERATORS):
    """It has an array in it, and leaves some of its grouping to precedence."""
    if operations == 0:
        return rng.choice("xyzw")
    if rng.random() < 0.25:
        name, count = rng.choice(list(FUNCTIONS.items()))
        parts = [expression(rng, (operations - 1) // count, operators) for _ in range(count)]
        return f"{name}({', '.join(parts)})"
    share = rng.randrange(operations)
    parts = [expression(rng, n, operators) for n in (share, operations - 1 - share)]
    if share == 0 and rng.random() < 0.4:
        parts[0] = rng.choice(["2", "3", "0.1", "(1 + 2)", "1e-3"])
    rng.shuffle(parts)
    operator = rng.choice(operators)
    text = f"{parts[0]} {operator} {parts[1]}"
    return text if operator in "+-*/" and rng.random() < 0.5 else f"({text})"


def inputs(rng, types):
    generator = np.random.default_rng(rng.randrange(2**32))
    arrays = {}
    for name in "xyzw":
        dtype = rng.choice(types)
        values = generator.normal(0, 20, SIZE)
        arrays[name] = (values > 0 if dtype.kind == "b" else values.round(1)).astype(dtype)
    return arrays


def facet(cases):
    """The fused and the unfused answer to each: an array, or the class of an error."""
    text = io.BytesIO()
    for source, arrays in cases:
        text.write(f"{source}\n".encode())
        for array in arrays.values():
            text.write(f"{TYPES.index(array.dtype)} {array.size}\n".encode() + array.tobytes())
    done = subprocess.run(
        [os.environ["FACET_RUNS"]], input=text.getvalue(), stdout=subprocess.PIPE, check=True
    )
    answers = io.BytesIO(done.stdout)

    def answer():
        position, rest = answers.readline().decode().split()
        if position == "-1":
            return {"TypeError": TypeError, "ValueError": ValueError}[rest]
        dtype = TYPES[int(position)]
        return np.frombuffer(answers.read(int(rest) * dtype.itemsize), dtype)

    return [(answer(), answer()) for _ in cases]


class CountConditions(ast.NodeTransformer):
    """Makes `a + b` and `a - b` count two conditions, which NumPy would join or refuse."""

    def visit_BinOp(self, node):
        self.generic_visit(node)
        name = {ast.Add: "plus", ast.Sub: "minus"}.get(type(node.op))
        return ast.Call(ast.Name(name), [node.left, node.right], []) if name else node


def counted(a, b):
    both = np.asarray(a).dtype == np.asarray(b).dtype == bool
    return a.astype(np.int64) if both and isinstance(a, np.ndarray) else a


SUMS = {"plus": lambda a, b: counted(a, b) + b, "minus": lambda a, b: counted(a, b) - b}


def numpy(source, arrays):
    source = ast.unparse(CountConditions().visit(ast.parse(source)))
    try:
        return np.ravel(eval(source, vars(np) | SUMS | arrays))
    except TypeError:
        return TypeError
    except (OverflowError, ValueError):
        return ValueError


def check(cases, expected=numpy, tolerance=0):
    """Returns how many of the cases have an answer."""
    answered = 0
    for (source, arrays), answers in zip(cases, facet(cases), strict=True):
        want = expected(source, arrays)
        where = f"{source} on {[str(array.dtype) for array in arrays.values()]}"
        for got in answers:
            if isinstance(want, type) or isinstance(got, type):
                assert got is want, where
                continue
            assert got.dtype == want.dtype, where
            if tolerance:
                np.testing.assert_allclose(got, want, tolerance, tolerance, err_msg=where)
            else:
                np.testing.assert_array_equal(got, want, err_msg=where)
        answered += not isinstance(want, type)
    return answered


def test_random_expressions_give_numpys_bits():
    rng = random.Random(1)
    cases = [(expression(rng, rng.randrange(1, 12)), inputs(rng, REAL)) for _ in range(600)]
    assert check(cases) > 300


def test_long_expressions_are_split_into_programs():
    rng = random.Random(2)
    cases = [
        (expression(rng, rng.choice([30, 120, 500]), list("+-*/")), inputs(rng, TYPES[9:12]))
        for _ in range(40)
    ]
    nested = "".join(f"(x * {k}.5 + y) - (" for k in range(60)) + "z" + ")" * 60
    assert check([*cases, (nested, inputs(rng, FLOATS))]) == 41


@pytest.mark.parametrize(
    "source",
    [
        "-x ** 2 + 2 ** -1 * y",
        "2 ** 3 ** 2 - x",
        "abs(x) ** 0.5",
        "x * (10 ** 20 // 10 ** 10) + 7 // 2 + -7 % 3",
        "x * sqrt(2)",
        "x + (True + True) - 1_000 + 0x1F + 0b11 + .5e1 + 5.",
        "int32(x) << 2 | bitwise_xor(int32(y) & 3, ~int32(z) >> 1)",
        "x * pi + 1",
        "x * (2.0 if 1 > 0 else 3)",
        "x + 2j",
        "clip(x, -1, y)",
        "fabs(x) + fabs(int8(y))",
        "fmod(round(x), y) * heaviside(round(z), 0.5)",
        "x[y > 0]",
        "x[y > 0] * z[y > 0] + 1",
        "(x + y)[z > 1000]",
        "x[y > 0][z[y > 0] > 0]",
        "digitize(x, [-5, 0, 2.5], right=True)",
        "bincount(abs(int64(x)), minlength=200)",
        "histogram_bin_edges(float64(x), 7, (0, 1))",
    ],
)
def test_syntax_and_functions(source):
    rng = random.Random(3)
    assert check([(source, inputs(rng, [dtype])) for dtype in FLOATS]) == 2


def test_conditions_count_and_powers_are_real():
    x, k, mask = np.array([-3.0, 0, 5]), np.array([1, 2, 4], "i4"), np.array([True, True, False])
    arrays = {"x": x, "y": k, "z": mask, "w": k.astype("u1")}
    right = {
        "(x > -1) + (x > 1)": [0, 1, 2],
        "(x > 0) - (x < 0)": [-1, 0, 1],
        "z + z + True": [3, 3, 1],
        "-z": [-1, -1, 0],
        "+z": [1, 1, 0],
        "(z + z)[y > 1]": [2, 0],
        "+".join(["z"] * 300): [300, 300, 0],
        "y**-2": [1, 0.25, 0.0625],
        "w**-2": [1, 0.25, 0.0625],
        "pow(y, int8(-1))": [1, 0.5, 0.25],
        "10**-y": [0.1, 0.01, 0.0001],
        "10**-w": [0.1, 0.01, 0.0001],
        "10**-w[z]": [0.1, 0.01],
        "y**(1 - y)": [1, 0.5, 1 / 64],
        "y**3": k**3,
        "y**int8(3)": k**3,
        "y**w": k**k,
        "float32(y)**-1": np.array([1, 0.5, 0.25], "f4"),
    }
    cases = [(source, arrays) for source in right]
    assert check(cases, lambda source, _: np.asarray(right[source]), 1e-14) == len(cases)


def test_filters_and_reductions():
    rng = random.Random(4)
    cases = [
        (f"{name}(({expression(rng, 3, list('+-*'))})[z > {bound}])", inputs(rng, TYPES[1:5]))
        for name in ("", "min", "max")
        for bound in (0, 30, 120)
        for _ in range(12)
    ]
    assert check(cases) > 80
    sums = [
        (f"{name}(float64(x * y){mask})", inputs(rng, TYPES[1:12:2]))
        for name in ("sum", "mean")
        for mask in ("", "[z > 3]", "[z != z]")
        for _ in range(5)
    ]
    assert check(sums, tolerance=1e-9) == len(sums)
    extremes = [(f"{n}(x[y != 0])", inputs(rng, [t])) for n in ("min", "max") for t in TYPES]
    assert check(extremes) == len(extremes)


def test_variance_stays_accurate_far_from_zero():
    rng = random.Random(6)
    sources = ["std(x)", "var(x + 1e9)", "std(x, where=y > 0)", "var(x + 1j * y)"]
    cases = [(source, inputs(rng, [TYPES[k]])) for source in sources for k in (3, 11)]
    assert check(cases, tolerance=1e-9) == len(cases)


def test_histograms():
    def reference(source, arrays):
        def wide(values):
            return None if values is None else values.astype(np.result_type(values, np.float64))

        def histogram(x, bins=10, range=None, weights=None):
            sums = np.histogram(wide(x), bins, range, weights=wide(weights))[0]
            return sums.astype(np.int64) if weights is None or weights.dtype.kind == "i" else sums

        def histogram2d(x, y, bins=10, range=None):
            return np.histogram2d(wide(x), wide(y), bins, range)[0].astype(np.int64)

        return numpy(source, arrays | {"histogram": histogram, "histogram2d": histogram2d})

    rng = random.Random(5)
    sources = [
        "histogram(sqrt(x*x + y*y)[z > 0], 32, (0, 60), weights=w[z > 0])",
        "histogram((x - y)[z > 0], bins=17)",
        "histogram(float64(x + y)[z > 0], bins='sturges')",
        "histogram(x * 0.5, bins=[-30, -1, 0, 2.5, 40], weights=w * 2)",
        "histogram(x + 1, bins=histogram_bin_edges(float64(y), 5))",
        "histogram(x[z > 999], 4)",
        "histogram(x * y, 50000, (-100, 100), weights=w + 1j)",
        "histogram2d((x + y)[z < 9], w[z < 9], bins=[5, 7], range=[(-9, 9), (0, 40)])",
        "histogram2d(x - y, x + y, 6)",
    ]
    cases = [
        (source, inputs(rng, types))
        for source in sources
        for types in ([TYPES[3]], [TYPES[10]], [TYPES[11]], FLOATS)
    ]
    assert check(cases, reference, 1e-9) == len(cases)
