"""The program's commands, options and messages."""

import io
import json
import os
import resource
import signal
import subprocess

import numpy as np
import pytest


def test_devices_come_best_first(facet):
    devices = json.loads(facet.text("devices --json"))
    scores = [device["score"] for device in devices]
    assert scores == sorted(scores, reverse=True)
    assert all(device["name"] in facet.text("devices") for device in devices)
    cpus = [device for device in devices if "cpu" in device["aspects"]]
    assert cpus
    assert json.loads(facet.text("devices --require fp64,cpu --exclude gpu --json")) == cpus


def test_every_device_gives_the_same(facet):
    x = np.random.default_rng(1).normal(size=100_000)
    facet.save(x=x)
    names = [device["name"] for device in json.loads(facet.text("devices --json"))]
    for name in [*names, "CPU:0", "/cpu:0", "gpu,cpu"]:
        assert (facet.hist(f"x.npy --device {name}").values == np.histogram(x)[0]).all()


def test_soft_placement_takes_another_device(facet):
    facet.save(x=np.arange(4))
    assert facet.hist("x.npy --bins 2 --device gpu:99 --soft-placement").values.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ("", (10, 10)),
        ("--bins 3", (3, 3)),
        ("--bins 3 --bins=4", (3, 4)),
        ("--bins 3 --axis 1 --bins 5", (3, 5)),
        ("--axis 1 --bins 5 --axis 0 --bins 2 --outside flow", (4, 5)),
        ("--bins 3 --range 0 9 --axis 0 --edges 0,1,2", (2, 3)),
        ("--edges 0,1,2 --axis 1 --log", (2, 10)),
        ("--edges 0,1 --edges 0,1,2 --outside drop --outside flow", (1, 4)),
    ],
)
def test_options_reach_their_axes(facet, options, shape):
    facet.save(x=[1, 2], y=[3, 4])
    assert facet.hist(f"x.npy y.npy {options}").values.shape == shape
    assert facet.hist(f"{options} x.npy y.npy").values.shape == shape


def test_negative_and_infinite_values(facet):
    facet.save(x=[-np.inf, -3, -0.25, 7, np.inf])
    assert facet.hist("x.npy --bins 2 --range -1e1 -.125").values.tolist() == [0, 2]
    got = facet.hist("x.npy --edges -inf,-1,+1,Infinity")
    assert got.edges().tolist() == [-np.inf, -1, 1, np.inf]
    assert got.values.tolist() == [2, 1, 2]
    assert facet.text(["hist", "x.npy", "--edges", " -5, 0 ,9"]).count("\n") == 4


@pytest.mark.parametrize(("code", "base"), [("i8", 2**62), ("i8", -(2**63)), ("u8", 2**64 - 9)])
def test_integer_edges_stay_exact(facet, code, base):
    facet.save(x=np.array([base + i for i in range(8)], code))
    edges = [str(base + i) for i in [1, 2, 5, 6]]
    got = facet.hist(f"x.npy --edges {','.join(edges)}")
    assert (got.values.tolist(), got.tallies) == ([1, 3, 2], (2, 0))
    assert got.axes[0]["writer_info"]["facet"]["exact_edges"].split() == edges
    assert f"[{edges[0]}, {edges[1]})" in facet.text(f"hist x.npy --edges {','.join(edges)}")
    assert facet.hist("x.npy --bins 1").values.tolist() == [8]


@pytest.mark.parametrize(("code", "base"), [("i8", 17 * 10**17), ("i8", -(2**63)), ("u8", 2**63)])
def test_integer_range_stays_exact(facet, code, base):
    facet.save(x=np.array([base + i for i in range(1000)], code))
    words = f"x.npy --range {base + 100} {base + 900}"
    got = facet.hist(words)
    assert (got.values.tolist(), got.tallies) == ([80] * 9 + [81], (199, 0))
    assert facet.hist("x.npy").values.tolist() == [100] * 10
    for other in ["--log", "--bins fd"]:
        assert "write real numbers" in facet.error(f"hist {words} {other}")


def test_round_numbers_lie_on_log_edges(facet):
    facet.save(twos=2.0 ** np.arange(11), big=[1e23])
    assert facet.hist("twos.npy --log --bins 10 --range 1 1024").values.tolist() == [1] * 9 + [2]
    assert facet.hist("big.npy --log --bins 8 --range 1e18 1e26").values[5] == 1


def test_integer_sums_never_wrap_around(facet):
    facet.save(x=np.zeros(4), apart=np.arange(4), w=np.full(4, 2**62), u=np.full(4, 2**62, "u8"))
    for weights in ["w.npy", "u.npy", "2**62", "(-w) w=w.npy"]:
        assert "write --weights 'float64(" in facet.error(f"hist x.npy --weights {weights}")
    assert "total 1.84467e+19" in facet.text("hist x.npy --weights float64(w) w=w.npy")
    assert "total 1.84467e+19" in facet.text("hist apart.npy --weights w.npy")
    assert facet.hist("apart.npy --bins 2 --weights u.npy").values.tolist() == [2**63] * 2
    facet.save(w=[2**62 + 1, 2**62, -(2**62), -(2**62)])
    assert facet.hist("x.npy --bins 1 --weights w.npy").values.tolist() == [1]


def test_scalar_and_empty_arrays(facet):
    facet.save(scalar=5.0, empty=np.zeros((0, 3)))
    assert facet.hist("scalar.npy --bins 4").values.tolist() == [0, 0, 1, 0]
    assert facet.hist("empty.npy --bins 2").edges().tolist() == [0, 0.5, 1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "command"),
        ("frobnicate", "frobnicate"),
        ("devices --require fp46", "fp64"),
        ("devices --require cpu,gpu", "CPU:0"),
        ("devices --require cpu --exclude cpu", "CPU:0"),
        ("hist", "inputs"),
        ("hist x.npy --colour", "--colour"),
        ("hist x.npy --range 0", "--range"),
        ("hist missing.npy", "missing.npy: No such file"),
        ("hist x.npy --weights .", "Is a directory"),
        ("hist x.npy --device /bar:3", "/bar:3"),
        ("hist x.npy --device gpu:99", "gpu:99"),
        ("hist x.npy --device /task:1/gpu:99 --soft-placement", "even with soft placement"),
        ("hist x.npy --bins 0", '"0"'),
        ("hist x.npy --bins -3", '"-3"'),
        ("hist x.npy --bins 2.5", '"2.5"'),
        ("hist x.npy --bins 2147483648", "2147483647"),
        ("hist x.npy --bins " + "9" * 30, "9" * 30),
        ("hist x.npy --bins best", "sturges"),
        ("hist x.npy --bins no --axis 0 --bins 2", "sturges"),
        ("hist x.npy x.npy --bins 100000 --log", "limit"),
        ("hist" + " x.npy" * 9, "8 axes"),
        ("hist x.npy --range 3 1", "reversed"),
        ("hist x.npy --range -inf inf", "not finite"),
        ("hist x.npy --range 0 nan", "not finite"),
        ("hist x.npy --range 0 1e999", '"1e999"'),
        ("hist x.npy --range 0 1,5", '"1,5"'),
        ("hist x.npy --range 1 1", "too narrow"),
        ("hist x.npy --edges 1", "2 edges"),
        ("hist x.npy --edges 2,9,5", "decrease"),
        ("hist x.npy --edges 0,,1", '""'),
        ("hist x.npy --edges 0,nan", "NaN"),
        ("hist x.npy --edges 0.5,9007199254740993", "9007199254740993"),
        ("hist x.npy --edges 0,1 --bins 3", "both"),
        ("hist x.npy --log --range 0 1", "zero"),
        ("hist x.npy --log --bins fd", "log axis"),
        ("hist x.npy --outside wrap", "drop, clamp or flow"),
        ("hist x.npy --axis 1", "0 to 0"),
        ("hist x.npy --axis -1", '"-1"'),
        ("hist x.npy --axis 0 --bins 2 --bins 3", "twice"),
        ("hist x.npy x.npy x.npy --bins 2 --bins 3", "2 times for 3 axes"),
        ("hist x.npy short.npy", "short.npy has 2"),
        ("hist x.npy --weights short.npy", "short.npy has 2"),
        ("hist x.npy wide.npy tall.npy", "tall.npy has 3 x 2"),
        ("hist short.npy", "short.npy: the samples run from 1 to inf"),
        ("hist complex.npy", "complex edges"),
        ("hist complex.npy --edges 0,1", "complex edges"),
        ("hist x.npy --edges 0 1 2", "with commas between"),
        ("eval x x=x.npy -o x.csv", ".npy or .mtx"),
        ("eval -x x=x.npy -q", "not expected: -q"),
        ("hist x.npy -o plot.png", ".json or .svg"),
        ("hist x.npy -o missing/h.json", "cannot write missing/h.json"),
    ],
)
def test_bad_value_gets_one_message(facet, words, cause):
    x = np.arange(1.0, 7)
    facet.save(x=x, wide=x.reshape(2, 3), tall=x.reshape(3, 2), short=[1, np.inf], complex=[1j])
    assert cause in facet.error(words)


@pytest.mark.parametrize(
    "words", ["@", "hist @.npy", "hist x.npy --bins @", "hist x.npy --device @", "eval 1+@"]
)
def test_message_stays_text(facet, words):
    facet.save(x=[1])
    text = facet.error(words.replace("@", "a\x1b[2J\x9b\udce9"))
    assert "[2J��" in text
    assert text.replace("\n", "").isprintable()


def test_failure_leaves_an_earlier_output(facet):
    facet.save(x=[1, np.inf])
    (facet.folder / "h.json").write_text("earlier")
    facet.error("hist x.npy -o h.json")
    assert (facet.folder / "h.json").read_text() == "earlier"


def test_full_disk_is_reported(facet):
    facet.save(x=[1])
    with open("/dev/full", "w") as full:
        result = facet.run("hist x.npy --json", stdout=full)
    assert result.returncode == 1
    assert b"No space left" in result.stderr


def test_size_limit_is_reported(facet):
    facet.save(x=np.zeros(100_000))
    result = facet.run(
        "eval x x=x.npy -o y.npy",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536)),
    )
    assert (result.returncode, result.stderr) == (1, b"facet: cannot write y.npy: File too large\n")
    assert os.listdir(facet.folder) == ["x.npy"]


def test_bad_output_is_found_before_the_work(facet):
    facet.save(x=[1, np.inf])
    assert "cannot write" in facet.error("hist x.npy -o missing/h.json")


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
def test_stopped_job_leaves_only_the_earlier_output(facet, stop):
    (facet.folder / "y.npy").write_text("earlier")
    os.mkfifo(facet.folder / "x.npy")
    command = facet.command("eval x x=x.npy -o y.npy")
    with (
        subprocess.Popen(
            command, cwd=facet.folder, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
        ) as process,
        (facet.folder / "x.npy").open("w"),  # The program now waits for its input.
    ):
        assert len(os.listdir(facet.folder)) == 3
        process.send_signal(stop)
        assert process.wait() == -stop
    assert sorted(os.listdir(facet.folder)) == ["x.npy", "y.npy"]
    assert (facet.folder / "y.npy").read_text() == "earlier"


@pytest.mark.parametrize(
    "words",
    [
        "eval 2*x x=x.npy -o ./x.npy",
        "eval x x=link.json -o x.npy",
        "hist x.npy -o link.json",
        "hist y.npy --weights link.json -o link.json",
    ],
)
def test_output_never_overwrites_an_input(facet, words):
    facet.save(x=[1, 2], y=[3, 4])
    (facet.folder / "link.json").symlink_to("x.npy")
    assert "would overwrite the input" in facet.error(words)
    assert np.load(facet.folder / "x.npy").tolist() == [1, 2]


@pytest.mark.parametrize("length", [1, 100_000])
@pytest.mark.parametrize(
    "words",
    [
        "eval x+y x=x.npy y=y.npy -o out.npy",
        "eval x x=x.npy y=y.npy -o out.npy",
        "hist x.npy y.npy -o out.json",
    ],
)
def test_input_that_is_saved_again_during_a_run(facet, words, length):
    facet.save(x=np.zeros(100_000))
    os.utime(facet.folder / "x.npy", (0, 0))
    os.mkfifo(facet.folder / "y.npy")
    y = io.BytesIO()
    np.save(y, np.zeros(100_000))
    with subprocess.Popen(facet.command(words), cwd=facet.folder, stderr=subprocess.PIPE) as run:
        with (facet.folder / "y.npy").open("wb") as pipe:  # The program has opened x by now.
            facet.save(x=np.ones(length))
            pipe.write(y.getvalue())
        message = run.stderr.read().decode()
    assert (run.returncode, message.count("facet: ")) == (1, 1)
    assert "x.npy: the file changed while it was being read" in message
    assert sorted(os.listdir(facet.folder)) == ["x.npy", "y.npy"]


def test_output_to_dev_stdout_keeps_what_is_there(facet):
    with (facet.folder / "log").open("wb", buffering=0) as log:
        log.write(b"before")
        assert facet.run("eval 1 -o /dev/stdout", stdout=log).returncode == 0
        log.write(b"after")
    written = (facet.folder / "log").read_bytes()
    assert written.startswith(b"before\x93NUMPY")
    assert written.endswith(b"after")


def test_help(facet):
    assert "devices" in facet.text("--help")
    assert "--outside" in facet.text("hist --help")
    assert facet.text("--version").startswith("facet ")
