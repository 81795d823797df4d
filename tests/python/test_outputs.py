"""Outputs are whole or absent, whatever stops them, and mean the same under any locale and for any name."""

import os
import resource
import signal
import subprocess
import tempfile
import time
import unittest
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import torch

PROGRAM = os.environ["TENSORSCOPE"]
NAME = '=1+1|<img src=x>\x1b[2J/../"&'


class OutputsTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "out").mkdir()

    def run_program(self, *arguments, **options):
        return subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, check=False, **options)

    def outputs(self):
        return sorted(path.name for path in (self.folder / "out").iterdir())

    def stop_a_save(self, number):
        with (self.folder / "x.bin").open("wb") as file:
            file.truncate(4 << 30)
        (self.folder / "out/x.csv").write_text("the earlier export")
        command = [PROGRAM, "export", "x.bin", "--dtype", "f32", "-o", "out/x.csv"]
        with subprocess.Popen(command, cwd=self.folder) as process:
            while process.poll() is None and not any(size_of(path) for path in self.folder.glob("out/.*.part")):
                time.sleep(0.01)
            process.send_signal(number)
        self.assertEqual(process.returncode, -number)
        self.assertEqual((self.folder / "out/x.csv").read_text(), "the earlier export")

    def test_a_killed_save_keeps_the_earlier_file(self):
        self.stop_a_save(signal.SIGKILL)

    def test_a_terminated_save_leaves_nothing(self):
        self.stop_a_save(signal.SIGTERM)
        self.assertEqual(self.outputs(), ["x.csv"])

    def write_inputs(self):
        values = torch.arange(4096.0).reshape(64, 64) + 0.375
        torch.save({NAME: values}, self.folder / "a.pt")
        torch.save({NAME: values * 1.5}, self.folder / "b.pt")
        quoted = NAME.replace('"', '\\"').replace("\x1b", "\\u001b")
        (self.folder / "log.jsonl").write_text("".join(f'{{"step": {n}, "{quoted}": {n}.375}}\n' for n in range(99)))
        event = f'{{"ph": "X", "cat": "cpu_op", "name": "{quoted}", "pid": 1, "tid": 1, "ts": 1, "dur": 0.375}}'
        (self.folder / "trace.json").write_text(f'{{"traceEvents": [{event}]}}')

    def commands(self):
        tables = [["compare", "a.pt", "b.pt"], ["inspect", "a.pt"], ["rotate", "a.pt", "--all"]]
        tables += [["accuracy", "a.pt", "b.pt"], ["log", "log.jsonl"], ["trace", "trace.json"]]
        for words in tables:
            for kind in ("xlsx", "csv"):
                yield [*words, f"--{kind}", f"out/{words[0]}.{kind}"]
        for kind in ("xlsx", "html", "md"):
            yield ["report", "a.pt", "b.pt", "log.jsonl", "trace.json", "-o", f"out/report.{kind}"]

    def test_a_full_disk(self):
        def cap():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

        self.write_inputs()
        saves = [["export", "a.pt", "-o", f"out/x.{kind}"] for kind in ("npy", "safetensors", "h5", "csv")]
        for command in [*self.commands(), *saves, ["compare", "a.pt", "b.pt", "--save", "out/r.h5"]]:
            done = self.run_program(*command, preexec_fn=cap)
            self.assertEqual((done.returncode, self.outputs()), (2, []), (command, done.stderr))
            self.assertIn(command[-1].encode(), done.stderr)

    def test_awkward_names_under_a_decimal_comma(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8"], check=True)
        german = os.environ | {"LOCPATH": str(self.folder), "LC_ALL": "de_DE.UTF-8"}
        self.write_inputs()
        for command in self.commands():
            with self.subTest(command):
                done = self.run_program(*command, env=german)
                self.assertIn(done.returncode, (0, 1), done.stderr)
                self.assertNotIn(b"\x1b", done.stdout + done.stderr)
                path = self.folder / command[-1]
                if path.suffix == ".xlsx":
                    self.assert_plain_workbook(path)
                    continue
                text = path.read_text()
                self.assertNotIn("\x1b", text)
                self.assertNotRegex(text, {".csv": r'(^|[,\n])"?=', ".html": "<img src=x", ".md": r"\n="}[path.suffix])
                self.assertEqual(self.run_program(*command).stdout, done.stdout)
                self.assertEqual(path.read_text(), text)

    def assert_plain_workbook(self, path):
        with zipfile.ZipFile(path) as book:
            parts = {name: ElementTree.fromstring(book.read(name)) for name in book.namelist() if name.endswith(".xml")}
        self.assertIn("=1+1|<img", "".join("".join(part.itertext()) for part in parts.values()))
        for name, part in parts.items():
            if name.startswith("xl/worksheets/"):
                self.assertEqual(part.findall(".//{*}c/{*}f"), [])
                self.assertTrue(np.isfinite([float(value.text) for value in part.findall(".//{*}c/{*}v")]).all())


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


if __name__ == "__main__":
    unittest.main()
