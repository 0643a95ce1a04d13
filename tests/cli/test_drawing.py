"""What `facet hist` draws and writes."""

import json
import re
from xml.etree import ElementTree

import hist
import numpy as np
import pytest
import uhi.io.json

SVG = "{http://www.w3.org/2000/svg}"


def svg_texts(path):
    return [text.text for text in ElementTree.parse(path).iter(SVG + "text")]


def test_bar_chart(facet):
    facet.save(speed=[0, 0, 0, 0, 1, 2.5, 3, 9, np.nan])
    assert facet.text("hist speed.npy --edges 0,1,2,2.5,3").splitlines() == [
        "count by speed",
        "[  0,   1)  4 " + "█" * 65,
        "[  1,   2)  1 " + "█" * 16 + "▎",
        "[  2, 2.5)  0",
        "[2.5,   3]  2 " + "█" * 32 + "▌",
        "total 7, dropped 1, NaN 1",
    ]


def test_many_bins_share_rows(facet):
    facet.save(x=np.random.default_rng(1).normal(size=5000))
    lines = facet.text("hist x.npy --bins 100003").splitlines()
    assert len(lines) <= 66
    assert max(map(len, lines)) <= 80
    assert sum(int(re.search(r"[)\]] +(\d+)", line)[1]) for line in lines[1:-1]) == 5000
    assert lines[-1].endswith("bins a row")


def test_heat_map_has_the_first_axis_across(facet):
    facet.save(x=[9, 0], y=[0, np.nan], z=[1, 2])
    text = facet.text("hist x.npy y.npy z.npy --bins 2 --range 0 10")
    rows = [re.split("[│┤]", line)[1] for line in text.splitlines() if re.search("[│┤]", line)]
    half = len(rows[0]) // 2
    assert rows[0].strip() == ""
    assert (rows[-1][: half - 1].strip(), set(rows[-1][-half:])) == ("", {"█"})
    assert text.endswith("total 1, dropped 0, NaN 1; summed over z\n")


@pytest.mark.parametrize("inputs", ["x.npy", "x.npy x.npy"])
def test_color_only_on_a_terminal_that_wants_it(facet, inputs):
    facet.save(x=[1, 2])
    words = f"hist {inputs}"
    assert "\x1b" not in facet.text(words)
    assert "\x1b[38;5;" in facet.on_terminal(words, "stdout")
    assert "\x1b[38;2;" in facet.on_terminal(words, "stdout", COLORTERM="truecolor")
    assert "\x1b" not in facet.on_terminal(words, "stdout", NO_COLOR="1")
    assert "\x1b" not in facet.on_terminal(words, "stdout", TERM="dumb")


@pytest.mark.parametrize("inputs", ["x.npy", "x.npy x.npy"])
@pytest.mark.parametrize(
    "options",
    [
        "--bins 1",
        "--bins 1500",
        "--range 50 60 --outside flow",
        "--range -1.7e308 1.7e308",
        "--range 0 1e-320",
        "--range 1e17 1.00000000000001e17",
        "--log --range 1e-300 1e300",
        "--log --range -100 -0.1",
        "--edges -inf,0,1,1,inf",
        "--edges 2,2",
        "--edges 0,1j,3",
        "--weights extreme.npy",
        "--weights tiny.npy",
    ],
)
def test_any_histogram_can_be_drawn(facet, inputs, options):
    facet.save(x=np.arange(5.0), extreme=[np.nan, np.inf, -1.7e308, 1.7e308, 1], tiny=[5e-324] * 5)
    lines = facet.text(f"hist {inputs} {options} -o plot.svg").splitlines()
    assert "dropped" in lines[-1]
    assert max(map(len, lines[:-1])) <= 80
    picture = ElementTree.parse(facet.folder / "plot.svg")
    numbers = re.findall(r"\d+", " ".join(path.get("d") for path in picture.iter(SVG + "path")))
    assert max(map(int, numbers)) < 700
    assert (facet.folder / "plot.svg").stat().st_size < 100_000


def test_svg_has_labelled_axes(facet):
    facet.save(energy=[1, 1000], pitch=[-1, 1], mass=[2.0, 3.0])
    facet.text("hist energy.npy pitch.npy --weights mass.npy --axis 0 --log -o plot.SVG")
    expected = {"energy", "pitch", "sum of mass", "100", "-1", "total 5, dropped 0, NaN 0"}
    assert expected <= set(svg_texts(facet.folder / "plot.SVG"))


def test_label_stays_text(facet):
    label = '<b a="1">&amp;\\ µ]]>\x1b[2J\n'
    facet.save(**{label: [1, 2]})
    shown = label.replace("\x1b", "�").replace("\n", "�")
    assert shown in facet.text(["hist", f"{label}.npy", "-o", "plot.svg"])
    assert shown in svg_texts(facet.folder / "plot.svg")
    document = json.loads(facet.text(["hist", f"{label}.npy", "--json"]))
    assert document["histogram"]["axes"][0]["metadata"]["label"] == label

    facet.save(**{"caf\udce9": [1]})  # A name in Latin-1.
    assert "caf�" in facet.text(["hist", "caf\udce9.npy", "-o", "plot.svg"])
    assert "caf�" in svg_texts(facet.folder / "plot.svg")


def test_json_output_loads_in_hist(facet):
    facet.save(x=[0, 1, 1], w=[0.5, 1, 2])
    words = "hist x.npy --bins 2 --weights w.npy"
    assert "dropped 0, NaN 0" in facet.text(f"{words} -o h.json")
    text = (facet.folder / "h.json").read_text()
    assert text == facet.text(f"{words} --json")
    loaded = hist.Hist(json.loads(text, object_hook=uhi.io.json.object_hook)["histogram"])
    assert (loaded.values().tolist(), loaded.variances().tolist()) == ([0.5, 3], [0.25, 5])
    assert loaded.axes[0].label == "x"
