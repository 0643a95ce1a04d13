"""Every operation on elements and every reduction, for all types, against NumPy."""

import io
import itertools
import os
import subprocess

import numpy as np
import pytest
import scipy.special

TYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()]
EXACT = """add subtract multiply divide floor_divide remainder negative positive absolute sign
    square minimum maximum equal not_equal less less_equal greater greater_equal logical_and
    logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor invert left_shift
    right_shift isnan isinf isfinite real imag conjugate floor ceil trunc rint copysign
    sqrt round fmod heaviside""".split()
ROUNDED = """power cbrt hypot exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan
    arctan2 sinh cosh tanh arcsinh arccosh arctanh""".split()
# NumPy has these for complex numbers, and Facet does not.
ONLY_REAL = """sign rint round exp2 expm1 log2 log10 log1p arcsin arccos arctan arcsinh arccosh
    arctanh""".split()
ROUNDED_IF_COMPLEX = "multiply divide square absolute sqrt".split()
HUGE = 2**64 - 1
LITERALS = [True, 3, -2, 200, 2**40, HUGE, 0.1, 1e10, 1 - 2j]
SIZE = 331

pytestmark = pytest.mark.filterwarnings("ignore")


def samples(dtype, seed, finite=False):
    """The type's special values and small numbers, in an order of the seed's own."""
    random = np.random.default_rng(seed)
    if dtype.kind == "b":
        return random.random(SIZE) < 0.5
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        special = np.array([info.min, info.max, info.max - 1, info.bits, info.bits - 1], dtype)
        wide = random.integers(info.min, info.max, 8, dtype)
        return random.choice(np.concatenate([special, wide, np.arange(-4, 8).astype(dtype)]), SIZE)
    if dtype.kind == "c":
        values = np.empty(SIZE, dtype)
        part = values.real.dtype
        values.real, values.imag = samples(part, seed, finite), samples(part, seed + 9, finite)
        return values
    info = np.finfo(dtype)
    special = [0.0, -0.0, 1, -1, 0.5, 2.5, -3.5, 2, 30]
    if not finite:
        special += [np.inf, -np.inf, np.nan, info.max, info.min, info.smallest_subnormal]
    pool = np.concatenate([special, random.normal(size=12), 9 * random.normal(size=4)])
    return random.choice(pool.astype(dtype), SIZE)


def facet(calls):
    """The answer to each (operation, inputs, cast): an array, or the class of an error."""
    text = io.BytesIO()
    for operation, inputs, cast in calls:
        text.write(
            f"{operation} {len(inputs)} {-1 if cast is None else TYPES.index(cast)}\n".encode()
        )
        for value in inputs:
            array = np.asarray(value)
            count = array.size if isinstance(value, np.ndarray) else -1
            text.write(f"{TYPES.index(array.dtype)} {count}\n".encode() + array.tobytes())
    done = subprocess.run(
        [os.environ["FACET_CALLS"]], input=text.getvalue(), stdout=subprocess.PIPE, check=True
    )
    answers = io.BytesIO(done.stdout)
    for _ in calls:
        position, rest = answers.readline().decode().split()
        if position == "-1":
            yield {"TypeError": TypeError, "ValueError": ValueError}[rest]
        else:
            dtype = TYPES[int(position)]
            yield np.frombuffer(answers.read(int(rest) * dtype.itemsize), dtype)


def numpy(operation, inputs):
    try:
        answer = np.atleast_1d(getattr(np, operation)(*inputs))
    except TypeError:
        return TypeError
    except (OverflowError, ValueError):
        return ValueError
    return TypeError if operation in ONLY_REAL and answer.dtype.kind == "c" else answer


def fault(answer, expected, ulps=0, signed_zeros=True):
    """What is wrong with an answer, if anything is."""
    if isinstance(answer, type) or isinstance(expected, type):
        return None if answer is expected else f"{answer!r:.60} for {expected!r:.60}"
    if answer.dtype != expected.dtype:
        return f"{answer.dtype} for {expected.dtype}"
    right = answer == expected
    if answer.dtype.kind in "fc":
        if ulps > 0:
            info = np.finfo(answer.dtype)
            wide = expected.astype(np.complex128)
            right |= abs(answer - wide) <= ulps * (info.eps * abs(wide) + info.smallest_subnormal)
        elif signed_zeros:
            right &= np.signbit(answer.real) == np.signbit(expected.real)
        right |= np.isnan(answer) & np.isnan(expected)
    i = np.argmin(right)
    return None if right[i] else f"{answer[i]!r} for {expected[i]!r} at {i}"


def describe(inputs):
    return ", ".join(str(getattr(value, "dtype", value)) for value in inputs)


def inputs_for(operation):
    """All combinations of types, and each type beside each literal."""
    rounds = operation in ROUNDED + ROUNDED_IF_COMPLEX
    count = getattr(getattr(np, operation), "nin", 1)
    for types in itertools.product(TYPES, repeat=count):
        finite = rounds and any(dtype.kind == "c" for dtype in types)
        yield [samples(dtype, seed, finite) for seed, dtype in enumerate(types)]
    for dtype, literal in itertools.product(TYPES, LITERALS if count == 2 else []):
        array = samples(dtype, 0, rounds and (dtype.kind == "c" or isinstance(literal, complex)))
        yield [array, literal]
        yield [literal, array]


def has_an_answer_of_its_own(operation, inputs):
    """Where NumPy refuses, or where no two libraries agree."""
    if operation == "power" and np.result_type(*inputs).kind == "c":
        return any(np.max(np.abs(np.asarray(value, complex))) > 130 for value in inputs)
    if operation == "round" and inputs[0].dtype == bool:  # NumPy's versions differ in its type.
        return True
    if any(value is HUGE for value in inputs):
        is_comparison = operation.startswith(("equal", "not", "less", "greater"))
        beside_bool = any(np.asarray(value).dtype == bool for value in inputs)
        return operation.startswith("logical") or (is_comparison and beside_bool)
    return False


def test_erf():
    cases = [[samples(dtype, 0)] for dtype in TYPES[10:12]]
    for (x,), answer in zip(cases, facet([("erf", case, None) for case in cases]), strict=True):
        assert fault(answer, scipy.special.erf(x), ulps=6) is None


@pytest.mark.parametrize("operation", EXACT + ROUNDED)
def test_operations_on_elements(operation):
    cases = [
        case for case in inputs_for(operation) if not has_an_answer_of_its_own(operation, case)
    ]
    if operation == "power":  # NumPy refuses negative integer powers.
        for case in cases:
            if np.result_type(*case).kind == "i":
                case[1] = np.maximum(case[1], False) if np.ndim(case[1]) else abs(case[1])
    faults = []
    for inputs, answer in zip(
        cases, facet([(operation, case, None) for case in cases]), strict=True
    ):
        is_complex = np.result_type(*inputs).kind == "c"
        rounds = operation in ROUNDED or (is_complex and operation in ROUNDED_IF_COMPLEX)
        # The error of a complex power grows with its exponent.
        ulps = 1000 if is_complex and operation == "power" else 6 if rounds else 0
        expected = numpy(operation, inputs)
        if is_complex and operation == "power" and not isinstance(answer, type):
            answer = np.where(np.isfinite(expected), answer, expected)
        if text := fault(answer, expected, ulps, operation not in ("minimum", "maximum")):
            faults.append(f"{operation}({describe(inputs)}): {text}")
    assert not faults


def test_where():
    cases = [
        [samples(condition, 1), samples(a, 2), samples(b, 3)]
        for condition, a, b in itertools.product(TYPES[::6], TYPES, TYPES)
    ]
    cases += [[samples(TYPES[11], 1), samples(a, 2), b] for a in TYPES for b in (3, 0.1, 2j)]
    cases += [[samples(TYPES[10], 1), 1, 0.5]]
    for inputs, answer in zip(cases, facet([("where", case, None) for case in cases]), strict=True):
        assert fault(answer, np.where(*inputs)) is None, describe(inputs)


def converted(values, dtype):
    """As NumPy, but with Facet's values where NumPy's depend on the processor."""
    if dtype.kind not in "iu" or values.dtype.kind not in "fc":
        return values.astype(dtype)
    info = np.iinfo(dtype)
    numbers = np.nan_to_num(values.real.astype(float)).tolist()
    return np.array([min(max(int(x), info.min), info.max) for x in numbers], dtype)


def test_casts():
    calls = [("cast", [samples(a, 4)], b) for a, b in itertools.product(TYPES, TYPES)]
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    calls.append(("cast", [halves], TYPES[10]))
    for wide in TYPES[10:12]:  # Each tie between two f16 numbers, with both of its neighbours.
        ties = (halves[:-1].astype(wide) + halves[1:].astype(wide)) / 2
        ties[0x7BFF] = 65520
        for near in (ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)):
            calls.append(("cast", [near], TYPES[9]))
    for (_, [values], dtype), answer in zip(calls, facet(calls), strict=True):
        assert fault(answer, converted(values, dtype)) is None, f"{values.dtype} to {dtype}"


@pytest.mark.parametrize("operation", ["sum", "min", "max", "mean"])
def test_reductions(operation):
    cases = [samples(dtype, 5, finite=True)[:size] for dtype in TYPES for size in (0, 1, SIZE)]
    cases += [np.tile(samples(dtype, 6, finite=True), 500) for dtype in TYPES]
    cases += [np.insert(np.ones(999, dtype), 700, np.nan) for dtype in TYPES[9:]]
    for values, answer in zip(
        cases, facet([(operation, [case], None) for case in cases]), strict=True
    ):
        expected = numpy(operation, [values])
        if values.dtype.kind in "fc" and operation in ("sum", "mean"):
            wide = values.astype(np.result_type(values, np.longdouble))
            expected = numpy(operation, [wide]).astype(expected.dtype)
        assert fault(answer, expected, 64 if values.itemsize >= 8 else 1) is None, values.dtype
