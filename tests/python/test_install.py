"""Installs the build into an empty folder, and uses it from there."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["TENSORSCOPE"]).parent.parent
SOURCE = Path(__file__).resolve().parents[2]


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
        said = output("cmake", "-GNinja", "-S", SOURCE, "-B", self.prefix / "build", "-DTENSORSCOPE_CUDA=OFF", *hidden)
        self.assertIn("The tests are left out", said)

    def test_completes_commands_options_and_choices(self):
        self.assertEqual(self.offers("r"), ["rotate", "report"])
        self.assertEqual(self.offers("compare", "--sh"), ["--shard", "--shape"])
        self.assertEqual(self.offers("compare", "--device", "c"), ["cpu", "cuda"])
        self.assertEqual(self.offers("compare", ""), [])

    def test_the_man_page_has_every_command(self):
        page = (self.prefix / "share/man/man1/tensorscope.1").read_text()
        self.assertEqual(re.findall(r"^\.TP\n\.BI? (\S+)", page, re.MULTILINE), self.offers(""))


class LauncherTest(unittest.TestCase):
    """The archive's launcher, around a program that says where it found a library of its own and NVIDIA's driver."""

    PROGRAM = r"""
        #include <dlfcn.h>
        #include <stdio.h>
        int main(void) {
            const char* names[] = {"libown.so", "libcuda.so.1"};
            for (int i = 0; i < 2; ++i) {
                void* library = dlopen(names[i], RTLD_NOW);
                const char* place = library ? dlsym(library, "place") : NULL;
                puts(place ? place : "elsewhere");
            }
        }
    """

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.compile("archive/lib/tensorscope", self.PROGRAM)
        self.compile("archive/lib/libown.so", 'const char place[] = "archive";', "-shared")
        for name in ("libown.so", "libcuda.so.1"):
            self.compile(f"the node/{name}", 'const char place[] = "node";', "-shared")
        loader = re.search(r"/\S+/ld-\S+", output("ldd", self.folder / "archive/lib/tensorscope"))[0]
        shutil.copy(loader, self.folder / "archive/lib/ld.so")
        (self.folder / "archive/bin").mkdir()
        shutil.copy(SOURCE / "packaging/relocatable.sh", self.folder / "archive/bin/tensorscope")

    def compile(self, name, code, *flags):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cc", "-xc", "-", *flags, "-o", self.folder / name], input=code, text=True, check=True)

    def places(self, *environment, folder):
        launcher = self.folder / "archive/bin/tensorscope"
        return output("env", "-C", folder, "-u", "LD_LIBRARY_PATH", *environment, "sh", launcher).split()

    def test_finds_the_driver_in_the_library_path_after_its_own_libraries(self):
        path = f"LD_LIBRARY_PATH={self.folder}/missing:{self.folder}/the node"
        self.assertEqual(self.places(path, folder=self.folder), ["archive", "node"])

    def test_loads_nothing_from_the_current_folder(self):
        for environment in ([], ["LD_LIBRARY_PATH="]):
            self.assertEqual(self.places(*environment, folder=self.folder / "the node"), ["archive", "elsewhere"])


if __name__ == "__main__":
    unittest.main()
