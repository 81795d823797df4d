"""compare, assert_close and what they return."""

import base64
import inspect
import json
import math
import os
import re
import struct
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tensorscope as ts
import torch


def layers(fault=lambda x: x):
    """Two runs of six layers, with the fault in the fourth of the second."""
    values = {f"block.{index}.out": torch.randn(12, 48) for index in range(6)}
    return values, values | {"block.3.out": fault(values["block.3.out"])}


def saved(*runs):
    for path, run in zip(("a.pt", "b.pt"), runs, strict=True):
        torch.save(run, path)
    return "a.pt", "b.pt"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"filter": re.compile("BLOCK.[34]", re.IGNORECASE)}, ["--filter", "block.[34]"]),
        ({"rtol": np.float32(0.5), "atol": 0, "per_token": True}, ["--rtol", "0.5", "--atol", "0", "--per-token"]),
        ({"judge": "threshold", "rule": {"3": "rel <= 1"}}, ["--judge", "threshold", "--rule", "3", "rel <= 1"]),
        ({"rules": [("1", "rel > 1"), ("2", "rel > 2")]}, ["--rule", "1", "rel > 1", "--rule", "2", "rel > 2"]),
        ({"rule": ("1", "rel > 1")}, ["--rule", "1", "rel > 1"]),
        ({"dims": {"out": "t h"}, "keep_masks": True}, ["--dims", "out=t h", "--keep-masks"]),
        ({"strict": True, "dequantize": False, "exclude": None}, ["--strict", "--no-dequantise"]),
        ({"exclude": "-|5", "threads": 1, "device": "cpu"}, ["--exclude=-|5"]),
    ],
)
def test_keywords_do_what_the_flags_do(command, keywords, flags):
    paths = saved(*layers(lambda x: x * 1.25))
    done = command("compare", *paths, "--json", *flags, *([] if "--judge" in flags else ["--judge", "cause"]))
    result = ts.compare(*paths, **keywords)
    names = {"NaN": "nan", "Infinity": "inf", "-Infinity": "-inf"}
    assert json.loads(json.dumps(result.to_dict()), parse_constant=names.get) == json.loads(done.stdout)
    assert result.passed == (done.returncode == 0)


def test_every_flag_that_writes_nothing_is_a_keyword(command):
    flags = set(re.findall(r"^  --([a-z-]+)", command("compare", "--help").stdout, re.MULTILINE))
    keywords = {name.replace("_", "-") for name in inspect.signature(ts.compare).parameters}
    assert flags - keywords == {"json", "xlsx", "csv", "png", "save", "save-map", "shard"}
    assert "Drop the rows whose name matches" in ts.assert_close.__doc__


@pytest.mark.parametrize(
    ("keyword", "value"), [("threshold", -1), ("judge", "luck"), ("filter", "("), ("step", 3), ("map", "absent.txt")]
)
def test_a_bad_value_gets_the_commands_message(command, keyword, value):
    paths = saved(*layers())
    with pytest.raises(ts.Error) as error:
        ts.compare(*paths, **{keyword: value})
    assert command("compare", *paths, f"--{keyword}={value}").stderr == f"tensorscope: error: {error.value}\n"


@pytest.mark.parametrize("keywords", [{"strict": "no"}, {"exclude": ["a"]}, {"rule": "a"}, {"xlsx": "a.xlsx"}])
def test_a_keyword_of_the_wrong_kind_is_a_type_error(keywords):
    with pytest.raises(TypeError, match=next(iter(keywords))):
        ts.compare(1.0, 1.0, **keywords)


def test_a_tensor_that_cannot_be_read_is_an_error_and_no_failure():
    for side in "ab":
        Path(side).mkdir()
        for name in "xy":
            np.save(f"{side}/{name}.npy", np.ones(64))
    os.truncate("b/y.npy", 200)
    with pytest.raises(ts.Error, match=r"b/y\.npy"):
        ts.assert_close("b", "a")


def test_paths_that_look_like_flags_or_are_no_text():
    for path in (b"--json.npy", b"\xff.npy"):
        np.save(os.fsdecode(path), np.arange(3.0))
    assert ts.compare("--json.npy", b"\xff.npy").passed
    with pytest.raises(ValueError, match="null"):
        ts.compare("--json.npy\0.more", "--json.npy")


def test_only_numbers_become_floats():
    (row,) = ts.compare({"inf": np.ones(2)}, {"inf": np.ones(2)}).pairs
    assert (row["name"], row["sqnr_db"]) == ("inf", math.inf)


def test_what_was_left_out_is_a_warning():
    baseline, target = layers()
    del target["block.5.out"]
    with pytest.warns(UserWarning, match="1 unmatched tensor") as caught:
        assert ts.compare(baseline, target, pair="names").passed
    assert caught[0].filename == __file__


def test_assert_close_names_the_fault_and_its_worst_element():
    expected, actual = layers(lambda x: x.index_put((torch.tensor(7), torch.tensor(41)), torch.tensor(90.0)))
    with pytest.raises(AssertionError, match=r"(?s)enters at block\.3\.out.*at \[7, 41\], baseline \S+ and target 90"):
        ts.assert_close(actual, expected)
    with pytest.raises(AssertionError, match=r"differs by 9\.5\d%, where rounding explains"):
        ts.assert_close(expected["block.0.out"] * 1.1, expected["block.0.out"])


def test_assert_close_with_tolerances_goes_by_them_alone():
    x = torch.randn(40, 40)
    ts.assert_close(x * 1.01, x, rtol=0.02, atol=0)
    for keywords in ({}, {"rtol": 0.005, "atol": 0}, {"rtol": 0.02, "judge": "cause"}):
        with pytest.raises(AssertionError):
            ts.assert_close(x * 1.01, x, **keywords)


def test_assert_close_on_nan():
    x = torch.tensor([math.nan, 1.0])
    ts.assert_close(x, x)
    with pytest.raises(AssertionError, match="1 NaN in the target"):
        ts.assert_close(x, x.nan_to_num())
    with pytest.raises(AssertionError, match="'loss' is NaN on both sides"):
        ts.assert_close({"loss": x[0], "y": x}, {"loss": x[0], "y": x})


def test_assert_close_sees_one_wild_element_among_rounding():
    a, b = torch.randn(1000, 256), torch.randn(256, 256)
    actual, expected = a.bfloat16() @ b.bfloat16(), a @ b
    ts.assert_close(actual, expected)
    actual[5, 6] = 300
    assert ts.compare(expected, actual).passed
    with pytest.raises(AssertionError, match=r"no rounding explains: at \[5, 6\], baseline \S+ and target 300"):
        ts.assert_close(actual, expected)


def test_assert_close_says_how_to_declare_a_narrow_computation():
    x = torch.randn(50, 50)
    actual = x.bfloat16().float() * 3.3
    with pytest.raises(AssertionError, match="cast `actual`"):
        ts.assert_close(actual, x * 3.3)
    ts.assert_close(actual.bfloat16(), x * 3.3)


def test_assert_close_takes_numbers_beside_arrays_as_arrays():
    x = torch.randn(1000)
    ts.assert_close(
        {"x": x, "loss": x.flip(0).square().sum().item() * (1 + 2**-23)}, {"x": x, "loss": x.square().sum().item()}
    )
    ts.assert_close(np.eye(2), [[1.0, 0], [0, 1.0]])
    with pytest.raises(AssertionError, match="loss: only in the baseline"):
        ts.assert_close({"x": x, "loss": None}, {"x": x, "loss": 0.3})


@pytest.mark.parametrize(("name", "passes"), [("logits", True), ("last_hidden_state", True), ("embed", False)])
def test_what_a_model_returns_first_has_the_error_of_all_its_modules(name, passes):
    expected = {key: torch.randn(1, 8, 64) for key in (name, *(f"cache.{index}" for index in range(20)))}
    actual = {key: (x * (1.015 if key == name else 1)).bfloat16() for key, x in expected.items()}
    assert ts.compare(expected, actual).passed == passes


def test_a_nan_in_the_padding_is_a_warning():
    baseline = {"attention_mask": torch.tensor([[1] * 6, [1] * 4 + [0] * 2]), "hidden": torch.randn(2, 6, 16)}
    spoilt = baseline["hidden"].masked_fill(baseline["attention_mask"][..., None] == 0, math.nan)
    with pytest.warns(UserWarning, match="'hidden': its padding, which is left out, is NaN"):
        result = ts.compare(baseline, baseline | {"hidden": spoilt})
    assert result.passed and "Padding is left out" in repr(result)


def test_a_result_outlives_its_folder_and_spares_its_inputs(monkeypatch):
    for side, run in zip("ab", layers(torch.neg), strict=True):
        Path(side).mkdir()
        for index in range(40):  # more files than stay open
            torch.save(run, f"{side}/{index}.pt")
    result, first = ts.compare("a", "b"), Path("a/0.pt").absolute()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    result.save("result.h5")
    with pytest.warns(UserWarning, match="strings"):
        assert np.asarray(ts.open("result.h5")["histograms/counts"])[:, 0].sum() == 40 * 6 * 12 * 48
    for write in (result.save, result.report):
        with pytest.raises(ts.Error, match="input"):
            write(first)


@pytest.mark.parametrize("sides", ["paths", "arrays"])
def test_a_report_has_the_verdict_under_the_keywords(sides):
    runs = layers(torch.neg)
    result = ts.compare(*(saved(*runs) if sides == "paths" else runs), exclude="block.0")
    result.report("report.md")
    text = Path("report.md").read_text()
    assert "enters at block.3.out" in text.replace("\\", "") and "4 passed, 1 failed" in text
    with pytest.raises(ts.Error, match=r"report\.docx"):
        result.report("report.docx")


def test_show_starts_the_window_or_says_that_it_is_missing(monkeypatch):
    result = ts.compare(*saved(*layers()), exclude="5")
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(ts.Error, match="tensorscope-gui, which is not on the PATH"):
        result.show()
    Path("tensorscope-gui").write_text('#!/bin/sh\necho "$@" > started\n')
    Path("tensorscope-gui").chmod(0o755)
    result.show()
    assert Path("started").read_text().split() == ["--exclude", "5", "--judge", "cause", "--", "a.pt", "b.pt"]


def pixels_of(image):
    png = base64.b64decode(image.partition("base64,")[2])
    width, height = struct.unpack(">II", png[16:24])
    return np.frombuffer(zlib.decompress(png[41:-16]), np.uint8).reshape(height, -1)[:, 1:].reshape(height, width, 3)


def test_the_notebook_view_marks_the_origin_and_shows_where_it_differs():
    page = ts.compare(*layers(lambda x: x + 5 * (torch.arange(48) == 20)))._repr_html_()
    plot = ElementTree.fromstring(re.search("<svg.*</svg>", page)[0])
    marks = {mark[0].text.split(":")[0]: float(mark.get("cy")) for mark in plot.iterfind("{*}circle")}
    assert len(marks) == 6 and min(marks, key=marks.get) == "block.3.out"
    difference = pixels_of(re.search('alt="difference"[^>]*src="([^"]*)"', page)[1])
    assert difference.shape == (12, 48, 3)
    assert np.flatnonzero(difference[..., 1].min(0) < 200).tolist() == [20]


def test_the_notebook_view_of_many_rows_is_small_and_keeps_the_fault():
    baseline = {f"h.{index}": np.arange(1.0, 9.0) for index in range(5000)}
    page = ts.compare(baseline, baseline | {"h.4321": -baseline["h.0"]})._repr_html_()
    assert page.count("<circle") <= 700 and "<title>h.4321: introduced" in page


def test_a_tensor_that_changes_is_not_read_again():
    baseline, target = layers(torch.neg)
    result = ts.compare(baseline, target)
    target["block.3.out"].untyped_storage().resize_(0)
    with pytest.raises(ts.Error, match=r"'block\.3\.out': it has changed"):
        result.save("result.h5")
    assert "There are no maps" in result._repr_html_() and result.origin["name"] == "block.3.out"
    assert not Path("result.h5").exists()
