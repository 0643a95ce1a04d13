"""`facet eval`, and expressions in `facet hist`."""

import os

import numpy as np
import pytest
import scipy.io
import scipy.sparse

needs_sparse = pytest.mark.skipif(os.environ.get("FACET_SPARSE") == "0", reason="not built")


@pytest.fixture
def data(facet):
    random = np.random.default_rng(8)
    arrays = {name: random.normal(size=5000) for name in ("x", "y", "z", "w")}
    arrays["k"] = random.integers(0, 9, 5000, np.uint8)
    arrays["grid"] = np.asfortranarray(random.normal(size=(7, 3)).astype(">f4"))
    arrays["edges"] = np.array([-1, 0, 0.5, 2])
    facet.save(**arrays)
    return arrays


def evaluate(facet, expression, *inputs):
    facet.text(["eval", expression, *inputs, "-o", "out.npy"])
    return np.load(facet.folder / "out.npy")


@pytest.mark.parametrize(
    "expression",
    [
        "sqrt(x*x + y*y)",
        "-x",
        "bincount(k)",
        "digitize(x, edges)",
        "max(x[y > 0])",
        "grid * 2 + grid",
        "grid[grid > 0]",
        "grid",
    ],
)
def test_eval_matches_numpy(facet, data, expression):
    result = evaluate(facet, expression, *(f"{name}={name}.npy" for name in data))
    expected = np.asarray(eval(expression, vars(np) | data))
    assert result.dtype == expected.dtype.newbyteorder("=")
    np.testing.assert_array_equal(result, expected, strict=False)
    assert result.shape == expected.shape


def test_eval_prints_values_and_its_plan(facet, data):
    assert facet.text(["eval", "1 + 2"]) == "3\n"
    assert facet.text(["eval", "--device", "cpu", "-pi // 1"]) == "-4\n"
    assert facet.text(["eval", "e * 2", "e=edges.npy"]) == "-2\n0\n1\n4\n"
    plan = facet.run(["eval", "sum(x * x)", "x=x.npy", "--explain"]).stderr.decode()
    assert plan.count("fused pass on /job:localhost") == 1


@pytest.mark.parametrize(
    ("words", "tasks"),
    [
        ("eval 2*x x=x.npy -o out.npy", ["reading...", "evaluating...", "writing..."]),
        ("hist x.npy --bins fd", ["choosing", "the", "bins..."]),
        ("hist x-mean(x) x=x.npy --range 0 1", ["filling..."]),
    ],
)
def test_work_on_whole_files_is_named_on_a_terminal(facet, data, words, tasks):
    shown = facet.on_terminal(words, "stderr")
    assert shown.split() == tasks
    assert shown.endswith(" \r")


@needs_sparse
def test_eval_on_matrices(facet):
    matrix = scipy.sparse.random(30, 20, 0.2, random_state=1)
    scipy.io.mmwrite(facet.folder / "a.mtx", matrix)
    facet.save(v=np.arange(20))
    product = evaluate(facet, "spmv(A, 2 * v)", "A=a.mtx", "v=v.npy")
    np.testing.assert_allclose(product, matrix @ (2 * np.arange(20)))
    np.testing.assert_array_equal(evaluate(facet, "dense(A)", "A=a.mtx"), matrix.toarray())
    facet.text(["eval", "csr(2 * dense(A))", "A=a.mtx", "-o", "b.mtx"])
    assert (scipy.io.mmread(facet.folder / "b.mtx") != 2 * matrix).nnz == 0
    assert "dense(" in facet.error(["eval", "A", "A=a.mtx", "-o", "out.npy"])


def test_eval_errors_leave_the_output_alone(facet, data):
    before = evaluate(facet, "x", "x=x.npy")

    def error(*words):
        return facet.error(["eval", *words, "-o", "out.npy"])

    assert error("x + q", "x=x.npy").endswith("  x + q\n      ^\n")
    assert "no operation 'sqr'" in error("sqr(x)", "x=x.npy")
    assert "NAME=FILE" in error("x", "x.npy")
    assert "is taken" in error("x", "x=x.npy", "x=y.npy")
    assert "absent.npy" in error("x", "x=absent.npy")
    assert "(7, 3)" in error("x + g", "x=x.npy", "g=grid.npy")
    assert "gpu:99" in error("x", "x=x.npy", "--device", "gpu:99")
    np.testing.assert_array_equal(np.load(facet.folder / "out.npy"), before)


@pytest.mark.parametrize(
    ("expression", "plain"), [("x \u2212 1", "-"), ("2\u00d7x", "*"), ("x²", "**2"), ("x≤1", "<=")]
)
def test_typeset_sign_is_named(facet, data, expression, plain):
    assert f"write {plain} in its place" in facet.error(["eval", expression, "x=x.npy"])


def test_hist_of_expressions(facet, data):
    x, y, z, w = (data[name] for name in "xyzw")
    names = "x=x.npy y=y.npy z=z.npy w=w.npy"
    result = facet.hist(f"sqrt(x*x+y*y) {names} --weights 2*w --where z>0 --bins 12")
    sums, edges = np.histogram(np.sqrt(x * x + y * y)[z > 0], 12, weights=2 * w[z > 0])
    np.testing.assert_allclose(result.values, sums)
    np.testing.assert_array_equal(result.edges(), edges)
    assert result.tallies == (0, 0)

    result = facet.hist("x.npy y.npy --where x>y --bins sturges --axis 1 --range 0 1 --bins 2")
    edges = np.histogram_bin_edges(x[x > y], "sturges")
    expected = np.histogram2d(x[x > y], y[x > y], [edges, [0, 0.5, 1]])[0]
    np.testing.assert_array_equal(result.values, expected)
    assert result.tallies == (np.sum(x > y) - expected.sum(), 0)


def test_hist_takes_whole_files_for_what_is_not_elementwise(facet):
    ramp = np.arange(10_000_000.0)  # It is longer than a piece.
    facet.save(x=ramp, edges=np.array([0, 10.0]))
    assert facet.hist("x-mean(x) x=x.npy --edges -inf,0,inf").values.tolist() == [5e6, 5e6]
    result = facet.hist("digitize(x,e) x=x.npy e=edges.npy --edges 1,2,3")
    assert result.values.tolist() == [10, ramp.size - 10]


def test_hist_errors(facet, data):
    assert "of type bool" in facet.error("hist x[k] x=x.npy k=k.npy")
    assert "'q' is unknown" in facet.error("hist x.npy --weights q")
    assert "nothing to bin" in facet.error("hist x=x.npy")
    assert "one shape" in facet.error("hist x[x>0] x=x.npy --weights w.npy")
    assert "depend on a file" in facet.error("hist 5 x=x.npy")


@pytest.mark.parametrize("centre", ["1.5", "mean(a)", "m m=m.npy"])
@pytest.mark.parametrize("shapes", [((4, 1), (4,)), ((4, 1), (1, 4)), ((4,), (2, 2))])
def test_files_pair_up_whatever_the_expression(facet, shapes, centre):
    a, b = np.arange(4.0), np.array([1, 2, 4, 6])
    facet.save(a=a.reshape(shapes[0]), b=np.asfortranarray(b.reshape(shapes[1])), m=1.5)
    got = facet.hist(f"b*a-b*{centre} a=a.npy b=b.npy --weights b --where b<6 --edges -2,0,9")
    assert (got.values.tolist(), got.tallies) == ([3, 4], (0, 0))


@pytest.mark.parametrize("centre", ["1.5", "mean(a)"])
@pytest.mark.parametrize("shapes", [((4, 1), (3,)), ((2, 3), (3, 2)), ((4,), (1,))])
def test_files_never_broadcast(facet, shapes, centre):
    facet.save(a=np.ones(shapes[0]), b=np.ones(shapes[1]))
    assert "use facet eval" in facet.error(f"hist (a-{centre})*b a=a.npy b=b.npy")
    assert "use facet eval" in facet.error(f"hist a-{centre} a=a.npy --weights b.npy")


@pytest.mark.parametrize("stem", ["e", "pi", "x"])
def test_a_stem_of_two_files_names_neither(facet, stem):
    for folder, values in {"a": [1, 5], "b": [5, 5]}.items():
        (facet.folder / folder).mkdir()
        np.save(facet.folder / folder / stem, values)
    words = f"a/{stem}.npy b/{stem}.npy --where {stem}>3"
    assert f"could mean a/{stem}.npy or b/{stem}.npy" in facet.error(f"hist {words}")
    assert facet.hist(f"{stem}=a/{stem}.npy {words}").values.sum() == 1


def test_a_file_with_no_name_takes_no_other_name(facet):
    facet.save(**{"a-b": [1, 1], "file": [0, 1]})
    assert facet.hist("a-b.npy file.npy --where file>0").values.sum() == 1


def test_integer_range_in_an_expression_stays_exact(facet):
    far = 17 * 10**17
    facet.save(t=far + np.arange(1000))
    call = f"histogram(t, 2, ({far + 100}, {far + 900}))"
    assert evaluate(facet, call, "t=t.npy").tolist() == [400, 401]
    assert "write real numbers" in facet.error(["eval", call.replace("2", "'fd'"), "t=t.npy"])


def test_hist_with_definitions_and_a_number_as_its_filter(facet, data):
    got = facet.hist("x2=x*x;sqrt(1+x2) x=x.npy --where k.npy")
    expected = np.histogram(np.sqrt(1 + data["x"] ** 2)[data["k"] != 0])[0]
    np.testing.assert_array_equal(got.values, expected)


def test_hist_of_eight_axes_with_a_filter(facet, data):
    result = facet.hist("x.npy " * 7 + "y.npy --bins 2 --weights 2*w --where x>0 w=w.npy")
    assert result.values.shape == (2,) * 8
    assert result.values.sum() == pytest.approx(2 * data["w"][data["x"] > 0].sum())
