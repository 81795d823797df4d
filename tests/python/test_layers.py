"""The check of the order of folders refuses what breaks it."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "tools" / "layers.py"


def check(path, line):
    with tempfile.TemporaryDirectory() as root:
        for name, text in ((path, line), ("core/compare/Rule.h", "")):
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        return subprocess.run([sys.executable, CHECK, root], capture_output=True, text=True, check=False)


class LayersTest(unittest.TestCase):
    def test_takes_an_include_from_below(self):
        self.assertEqual(check("app/gui/rotate/A.cpp", '#include "core/compare/Rule.h"').returncode, 0)

    def test_refuses_each_kind_of_fault(self):
        for path, line, cause in (
            ("core/base/A.cpp", '#include "core/json/Json.h"', "A.cpp:1: core/base may not include from core/json"),
            ("core/logs/A.h", "#include <core/compare/Rule.h>", "from core/compare"),
            ("core/logs/A.h", '#include "../compare/Rule.h"', "from core/compare"),
            ("app/gui/rotate/A.cpp", '#include "app/gui/compare/PairList.h"', "from app/gui/compare"),
            ("app/gui/report/A.cpp", '#include "app/gui/shell/Session.h"', "from app/gui/shell"),
            ("app/cli/A.cpp", '#include "tests/support/Files.h"', "from tests"),
            ("core/investigation/A.h", "#include <QString>", "may not use Qt"),
            ("app/gui/new/A.h", "", "has no layer"),
        ):
            with self.subTest(line):
                done = check(path, line)
                self.assertEqual(done.returncode, 1)
                self.assertIn(cause, done.stdout)


if __name__ == "__main__":
    unittest.main()
