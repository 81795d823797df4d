"""Installs the build into an empty folder, and uses it from there."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["TENSORSCOPE"]).parent.parent


def output(*command):
    return subprocess.check_output(command, text=True)


class InstallTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        output("cmake", "--install", BUILD, "--prefix", folder / "first")
        cls.prefix = (folder / "first").rename(folder / "moved here")
        cls.program = cls.prefix / "bin" / "tensorscope"

    def offers(self, *words):
        script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tensorscope; echo "${COMPREPLY[@]}"'
        completion = self.prefix / "share/bash-completion/completions/tensorscope"
        return output("bash", "-c", script, completion, self.program, *words).split()

    def test_the_programs_find_one_another(self):
        output(self.program, "example", self.prefix)
        said = output(self.program, "report", self.prefix / "fp32", self.prefix / "fp16", "-o", self.prefix / "r.md")
        self.assertIn("The error enters at", said)

    def test_configures_without_what_only_the_tests_need(self):
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "rapidcheck")]
        source = Path(__file__).resolve().parents[2]
        said = output("cmake", "-GNinja", "-S", source, "-B", self.prefix / "build", "-DTENSORSCOPE_CUDA=OFF", *hidden)
        self.assertIn("The tests are left out", said)

    def test_completes_commands_options_and_choices(self):
        self.assertEqual(self.offers("r"), ["rotate", "report"])
        self.assertEqual(self.offers("compare", "--sh"), ["--shard", "--shape"])
        self.assertEqual(self.offers("compare", "--device", "c"), ["cpu", "cuda"])
        self.assertEqual(self.offers("compare", ""), [])

    def test_the_man_page_has_every_command(self):
        page = (self.prefix / "share/man/man1/tensorscope.1").read_text()
        self.assertEqual(re.findall(r"^\.TP\n\.BI? (\S+)", page, re.MULTILINE), self.offers(""))


if __name__ == "__main__":
    unittest.main()
