"""No output replaces an input or another output, streams are added to, and every failed write is reported."""

import functools
import os
import resource
import signal
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np

PROGRAM = os.environ["TENSORSCOPE"]
PRINTING = ["compare a b", "inspect a", "rotate a/x.npy", "accuracy a b", "log run.jsonl", "trace trace.json"]
PRINTING += ["report a b -o r.md", "export a/x.npy -o x.csv", "capture-script", "devices", "--help", "--version"]


class DestinationsTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for side, factor in (("a", 1), ("b", 2)):
            (self.folder / side).mkdir()
            np.save(self.folder / side / "x.npy", np.arange(32, dtype="f4").reshape(4, 8) * factor)
        (self.folder / "names.map").write_text("y => x\n")
        (self.folder / "run.jsonl").write_text('{"step": 1, "loss": 2.5}\n{"step": 2, "loss": 1.5}\n')
        (self.folder / "trace.json").write_text('[{"ph": "X", "name": "add", "ts": 1, "dur": 2}]')

    def shell(self, command, **options):
        words = ["bash", "-c", f'"$0" {command}', PROGRAM]
        return subprocess.run(words, cwd=self.folder, capture_output=True, check=False, **options)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_refused(self, command, cause):
        before = self.contents()
        done = self.shell(command)
        self.assertEqual(done.returncode, 2, command)
        self.assertIn(cause, done.stderr.decode(), command)
        self.assertEqual(self.contents(), before, command)

    def test_inputs_are_spared_under_any_name(self):
        self.shell("compare a b --map names.map --shard 0/1 --save parts")
        self.shell("compare a b --save result.h5")
        os.link(self.folder / "a/x.npy", self.folder / "hard.md")
        (self.folder / "map.npy").symlink_to("names.map")
        (self.folder / "figures").mkdir()
        (self.folder / "figures/0000_x.png").symlink_to("../b/x.npy")
        for command in (
            "merge parts --csv b/../a/x.npy",
            "merge parts --xlsx names.map",
            "merge parts --save parts/part-00000-of-00001.h5",
            "merge parts --csv new.csv --png figures",
            "compare a b --csv new.csv --png figures",
            "report result.h5 -o hard.md",
            "export a --map names.map -o map.npy",
            "rotate a --out hard.md",
            "trace trace.json --csv new.csv --png ./trace.json",
            "log run.jsonl --csv /dev/stdout >> run.jsonl",
            "a b --map names.map --screenshot map.npy",
            "result.h5 --screenshot b/x.npy",
        ):
            self.assert_refused(command, "one of the inputs")

    def test_two_outputs_do_not_share_a_file(self):
        (self.folder / "link").symlink_to("out")
        (self.folder / "here").symlink_to(".")
        for command in (
            "compare a b --csv out --save here/out",
            "compare a b --csv link --xlsx out",
            "compare a b --csv out --png out/figures",
            "compare a b --csv a/0000_x.png --png a",
            "rotate a --out out --png ./out",
            "accuracy a b --xlsx out --png link",
            "trace trace.json --csv out --png out",
            "inspect a --csv /dev/stdout --xlsx /dev/fd/1",
        ):
            self.assert_refused(command, "two outputs")
        (self.folder / "job.log").write_text("earlier\n")
        self.assert_refused("inspect a --csv job.log >> job.log", "goes to this file too")
        self.assertEqual(self.shell("inspect a --csv /dev/null --xlsx /dev/null").returncode, 0)

    def test_descriptors_are_added_to(self):
        log = self.folder / "job.log"
        printed = self.shell("inspect a --csv table.csv").stdout
        table = (self.folder / "table.csv").read_bytes()
        for ending, expected in (
            ("/dev/stdout >> job.log", b"earlier\n" + table + printed),
            ("/dev/stdout > job.log", table + printed),
            ("/dev/stderr 2>> job.log", b"earlier\n" + table),
            ("/dev/fd/7 7<> job.log", b"earlier\n" + table),
        ):
            log.write_text("earlier\n")
            self.assertEqual((self.shell(f"inspect a --csv {ending}").returncode, log.read_bytes()), (0, expected))
        self.assert_refused("inspect a --csv /dev/fd/7 7< job.log", "bad file descriptor")

    def test_formats_that_seek_go_through_a_pipe(self):
        for command in ("compare a b --save", "rotate a --axis 0 --out", "inspect a --xlsx"):
            piped = self.shell(f"{command} /dev/fd/3 3>&1 > /dev/null").stdout
            (self.folder / "piped").write_bytes(piped)
            if "--save" in command:
                with h5py.File(self.folder / "piped") as result:
                    self.assertEqual(result["pairs/max_abs_diff"][0], 31)
            elif "--out" in command:
                self.assertEqual(np.load(self.folder / "piped")[:, 0].tolist(), [24, -8, -16, 0])
            else:
                self.assertIsNone(zipfile.ZipFile(self.folder / "piped").testzip())

    def test_a_full_or_closed_standard_output(self):
        for command in PRINTING:
            for ending in ("> /dev/full", ">&-"):
                done = self.shell(f"{command} {ending}")
                self.assertEqual(done.returncode, 2, (command, ending))
                self.assertIn(b"standard output: cannot write", done.stderr)

    def test_warnings_do_not_land_in_an_output(self):
        np.save(self.folder / "odd.npy", np.full((1, 4), np.nan, "f4"))
        self.shell("rotate odd.npy --out out.npy --csv out.csv <&- 2>&-")
        self.assertEqual(np.load(self.folder / "out.npy").tolist(), [[0] * 4])

    def test_a_reader_that_has_gone_is_no_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run(
            [PROGRAM, "capture-script"], stdout=writer, stderr=subprocess.PIPE, restore_signals=False, check=False
        )
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))

    def test_temporary_files_of_a_workbook_that_are_cut_anywhere(self):
        np.savez(self.folder / "many.npz", **{f"t{n}": np.ones(1) * n for n in range(200)})
        self.shell("inspect many.npz --xlsx out.xlsx")
        whole = (self.folder / "out.xlsx").read_bytes()
        sheet = zipfile.ZipFile(self.folder / "out.xlsx").getinfo("xl/worksheets/sheet1.xml").file_size
        for room in (sheet // 2, sheet - 500, sheet - 1, sheet):
            limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
            done = self.shell("inspect many.npz --xlsx out.xlsx", preexec_fn=limit)
            self.assertEqual(done.returncode, 2 if room < sheet else 0)
            if room < sheet:
                self.assertIn(b"temporary", done.stderr)
                self.assertEqual((self.folder / "out.xlsx").read_bytes(), whole)
        rows = ElementTree.fromstring(zipfile.ZipFile(self.folder / "out.xlsx").read("xl/worksheets/sheet1.xml"))
        self.assertEqual(len(rows.findall(".//{*}row")), 201)


if __name__ == "__main__":
    unittest.main()
