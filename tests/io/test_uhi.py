"""boost-histogram and hist load what Facet writes, and Facet loads what they write."""

import bz2
import gzip
import json
import os
import subprocess
from fractions import Fraction
from pathlib import Path

import boost_histogram as bh
import hist
import jsonschema
import numpy as np
import pytest
import uhi.io
import uhi.io.json
import uhi.io.ops
import uhi.schema
from numpy.testing import assert_array_equal

SCHEMA = jsonschema.Draft7Validator(json.loads(uhi.schema.histogram_file.read_text("utf-8")))


def tool(*arguments):
    command = [os.environ["UHI_TOOL"], *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def dumps(histograms, **options):
    return json.dumps(histograms, default=uhi.io.json.default, **options)


def load(path):
    return json.loads(path.read_text("utf-8"), object_hook=uhi.io.json.object_hook)


def through_facet(folder, text, *name):
    (folder / "in.json").write_text(text, "utf-8")
    result = tool("copy", folder / "in.json", folder / "out.json", *name)
    assert result.returncode == 0, result.stderr
    (entry,) = load(folder / "out.json").values()
    return entry


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    assert tool("examples", folder).returncode == 0
    paths = sorted(folder.iterdir())
    assert len(paths) == 45
    return paths


def test_every_file_is_strict_json_and_fits_the_schema(examples):
    for path in examples:
        for entry in json.loads(path.read_text("utf-8"), parse_constant=pytest.fail).values():
            SCHEMA.validate(entry)


@pytest.mark.parametrize("kind", [bh.Histogram, hist.Hist])
def test_python_loads_every_weight_of_every_file(examples, kind):
    for path in examples:
        for entry in load(path).values():
            loaded, storage = kind(entry), entry["storage"]
            stored = storage["values"].astype("i8" if storage["type"] == "int" else "f8")
            assert_array_equal(loaded.values(flow=True), stored, path)
            assert loaded.values(flow=True).any()
            if "variances" in storage:
                assert_array_equal(loaded.variances(flow=True), storage["variances"].astype("f8"))


def test_exact_sums_mean_what_the_manual_says(examples):
    for path in (path for path in examples if path.name.startswith("reproducible")):
        for entry in load(path).values():
            words = entry["writer_info"]["facet"]["exact_values"].split(" ")
            for word, value in zip(words, entry["storage"]["values"].flat, strict=True):
                digits, _, power = word.partition("p")
                assert float(int(digits, 16) * Fraction(2) ** int(power or 0)) == value


def test_file_survives_being_saved_again_by_python(examples, tmp_path):
    for path in examples[::2]:
        text = json.dumps(json.loads(path.read_text("utf-8")), indent=1, sort_keys=True)
        (tmp_path / "in.json").write_text("\ufeff" + text, "utf-8", newline="\r\n")
        assert tool("copy", tmp_path / "in.json", tmp_path / "out.json").returncode == 0
        assert (tmp_path / "out.json").read_bytes() == path.read_bytes()


@pytest.mark.parametrize("kind", [bh.Histogram, hist.Hist])
def test_variances_are_true_or_unknown(tmp_path, kind):
    assert tool("variances", tmp_path).returncode == 0
    for name, expected in [("counts", [2, 0]), ("weighted", None), ("both", None)]:
        path = tmp_path / f"{name}.json"
        for entry in [load(path)["h"], through_facet(tmp_path, path.read_text("utf-8"))]:
            variances = kind(entry).variances()
            assert (variances if variances is None else variances.tolist()) == expected


def test_variances_stay_unknown_where_a_file_does_not_tell(tmp_path):
    stored = (Path(__file__).parent / "stored" / "unsigned.json").read_text("utf-8")
    weighted = bh.Histogram(bh.axis.Regular(2, 0, 2)).fill([0], weight=10)
    for text in [stored, dumps(weighted)]:
        assert hist.Hist(through_facet(tmp_path, text)).variances() is None


def test_checksum_means_what_the_manual_says(examples):
    def mixed(word):
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        return word ^ word >> 31

    for path in examples:
        for entry in json.loads(path.read_text("utf-8")).values():
            total = 0
            for odd, key in enumerate(["values", "variances"]):
                bits = np.array(entry["storage"].get(key, []), "f8").ravel().view("u8").tolist()
                total += sum(mixed(b ^ mixed(2 * i + odd)) for i, b in enumerate(bits) if b % 2**63)
            assert entry["writer_info"]["facet"]["checksum"] == str(total % 2**64)


@pytest.mark.parametrize(
    ("name", "change", "sum_type"),
    [
        ("real0", lambda h: uhi.io.ops.add(h, h), "f64"),
        ("real3", lambda h: uhi.io.to_sparse(uhi.io.ops.add(h, h)), "f64"),
        ("signed0", lambda h: uhi.io.ops.add(h, h), "i64"),
        ("reproducible3", lambda h: uhi.io.ops.add(h, h), "f64"),
        (
            "signed0",
            lambda h: h | {"storage": {"type": "double", "values": h["storage"]["values"] / 1e30}},
            "f64",
        ),
    ],
)
def test_storage_changed_in_python_has_nothing_stale(examples, tmp_path, name, change, sum_type):
    original = load(examples[0].with_name(f"{name}.json"))["h"]
    assert original["writer_info"]["facet"]["nan"] == 1
    result = change(original)
    entry = through_facet(tmp_path, dumps({"h": result}))
    own = entry["writer_info"]["facet"]
    assert (own["dropped"], own["nan"], own["sum"]) == (0, 0, sum_type)
    assert_array_equal(entry["storage"]["values"], uhi.io.from_sparse(result)["storage"]["values"])


def test_one_changed_weight_makes_the_tallies_stale(examples, tmp_path):
    entries = load(examples[0].with_name("real1.json"))
    entries["h: weight 1"] = uhi.io.ops.add(*[entries["h: weight 1"]] * 2)
    (tmp_path / "in.json").write_text(dumps(entries))
    assert tool("copy", tmp_path / "in.json", tmp_path / "out.json").returncode == 0
    assert load(tmp_path / "out.json")["h"]["writer_info"]["facet"]["nan"] == 0


def test_storage_made_sparse_keeps_its_tallies(examples, tmp_path):
    original = load(examples[0].with_name("reproducible3.json"))["h"]
    entry = through_facet(tmp_path, dumps({"h": uhi.io.to_sparse(original)}))
    assert entry["writer_info"] == original["writer_info"]


AXES = {
    "regular": bh.axis.Regular(5, -1, 1),
    "no flow": bh.axis.Regular(5, -1, 1, underflow=False, overflow=False),
    "underflow": bh.axis.Regular(5, -1, 1, overflow=False),
    "overflow": bh.axis.Variable([-1, 0, 0.1, 1], underflow=False),
    "variable": bh.axis.Variable([-1, 0, 0.1, 1], underflow=False, overflow=False),
    "infinite": bh.axis.Variable([-np.inf, 0, np.inf]),
    "log": bh.axis.Regular(4, 0.01, 2, transform=bh.axis.transform.log),
    "integer": bh.axis.Integer(-2, 2, underflow=False, overflow=False),
    "boolean": bh.axis.Boolean(),
}
STORAGES = [bh.storage.Int64, bh.storage.Double, bh.storage.Weight, bh.storage.Unlimited]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("axis", AXES.values(), ids=AXES)
def test_facet_loads_boost_histogram(tmp_path, axis, storage, sparse):
    random = np.random.default_rng(1)
    original = bh.Histogram(bh.axis.Regular(3, 0, 1), axis, storage=storage())
    y = random.normal(size=40)
    y = y.astype(int) if isinstance(axis, bh.axis.Integer | bh.axis.Boolean) else y
    original.fill(random.normal(size=40), y, weight=random.integers(1, 9, 40))
    stored = uhi.io.to_sparse(original._to_uhi_()) if sparse else original
    entry = through_facet(tmp_path, dumps({"h": stored}))
    copy = bh.Histogram(entry)

    below, above = axis.traits.underflow, axis.traits.overflow
    padding = [(0, 0), (int(above and not below), int(below and not above))]
    assert_array_equal(copy.values(flow=True), np.pad(original.values(flow=True), padding))
    assert_array_equal(copy.axes[1].edges, axis.edges)
    if storage is bh.storage.Weight:
        assert_array_equal(copy.variances(), original.variances())
    if not isinstance(axis, bh.axis.Boolean) and np.isfinite(axis.edges[-1]):
        upper = int(axis.edges[-1]) if isinstance(axis, bh.axis.Integer) else axis.edges[-1]
        closed = bh.Histogram(axis).fill([upper]).sum() == 1
        assert entry["axes"][1]["writer_info"]["facet"]["include_upper"] == closed


def test_facet_loads_hist(tmp_path):
    original = hist.Hist(hist.axis.Regular(3, 0, 3, name="x", label="p [GeV]"), label="NaN µ")
    original.fill([0, 1, 2], weight=[np.nan, np.inf, -np.inf])
    profile = hist.Hist(hist.axis.Regular(3, 0, 3), storage=hist.storage.Mean())
    for text, name in [(dumps(original), []), (dumps({"a": profile, "b": original}), ["b"])]:
        copy = hist.Hist(through_facet(tmp_path, text, *name))
        assert_array_equal(copy.values(), [np.nan, np.inf, -np.inf])
        assert (copy.label, copy.axes[0].label) == ("NaN µ", "p [GeV]")


def test_axis_with_only_a_name_keeps_it(tmp_path):
    original = hist.Hist(hist.axis.Regular(3, 0, 3, name="x"))
    assert hist.Hist(through_facet(tmp_path, dumps(original))).axes[0].label == "x"


def test_storage_without_values_is_empty(tmp_path):
    stored = bh.serialization.to_uhi(bh.Histogram(AXES["regular"]), keep_storage=False)
    assert through_facet(tmp_path, dumps(stored))["storage"]["values"].tolist() == [0] * 7


def changed(axis=None, rank=1, **storage):
    stored = bh.Histogram(AXES["no flow"], storage=bh.storage.Int64())._to_uhi_()
    stored["axes"] = [stored["axes"][0] | (axis or {})] * rank
    stored["storage"] |= storage
    return stored


def test_infinity_may_be_respelt(tmp_path):
    text = dumps(changed(type="double", values="X"))
    text = text.replace('"X"', "[1e999,1E+999,-1e+999,-1E999,Infinity]")
    values = through_facet(tmp_path, text)["storage"]["values"]
    assert values.tolist() == [np.inf, np.inf, -np.inf, -np.inf, np.inf]


def test_whole_numbers_may_have_a_point(tmp_path):
    stored = changed({"bins": 5.0}, values=[0.0, 1.0, -2.0, 3e2, 4])
    assert through_facet(tmp_path, dumps(stored))["storage"]["values"].tolist() == [
        0,
        1,
        -2,
        300,
        4,
    ]


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (bh.Histogram(bh.axis.StrCategory(["a"])), "category_str"),
        (bh.Histogram(bh.axis.Regular(2, 0, 1, circular=True)), "circular"),
        (bh.Histogram(bh.axis.Regular(2, 1, 0)), "reversed"),
        (bh.Histogram(AXES["regular"], storage=bh.storage.Mean()), "mean"),
        ({"a": changed(), "b": changed()}, 'holds "a", "b"'),
        ({"a": 1}, "neither"),
        ([], "neither"),
        ({}, "neither"),
        (changed(rank=0), "needs an axis"),
        (changed(rank=9), "8 axes"),
        (changed({"bins": 2**30}, rank=3), "2147483647 cells"),
        (changed({"bins": 2**31 - 1}), "more than a file of"),
        (changed({"bins": 2**31 - 1}, index=[[]], values=[]), "more than a file of"),
        (changed({"bins": 10**6}), "needs lists of 1000000"),
        (changed({"bins": 2**64}), "whole number"),
        (changed(values=[1, 2, 3, 4, 0.5]), "whole number"),
        (changed(values=[1, 2, 3, 4, 2**63]), "whole number"),
        (changed(values="data.npy"), "has a string"),
        (changed(type="weighted"), 'lacks "variances"'),
        (changed(index=[[5]], values=[1]), "off its axis"),
        (changed(index=[[1, 1]], values=[1, 2]), "twice"),
        (changed(index=[[1]], values=[1, 2]), "one per value"),
    ],
)
def test_refusal_names_file_and_cause(tmp_path, stored, cause):
    (tmp_path / "in.json").write_text(dumps(stored))
    result = tool("copy", tmp_path / "in.json", tmp_path / "out.json")
    assert result.returncode == 1
    assert "in.json" in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (lambda text: text.encode("utf-16"), "the file is in UTF-16"),
        (lambda text: gzip.compress(text.encode()), "unpack it with gzip"),
        (lambda text: bz2.compress(text.encode()), "unpack it with bzip2"),
        (lambda text: b"", "the file is empty"),
        (lambda text: f'{{"h": {text},\n"h": {text}}}'.encode(), ':2: an object has the key "h"'),
    ],
)
def test_file_saved_in_another_way_says_so(tmp_path, saved, cause):
    (tmp_path / "in.json").write_bytes(saved(dumps(changed())))
    result = tool("copy", tmp_path / "in.json", tmp_path / "out.json")
    assert result.returncode == 1
    assert cause in result.stderr
