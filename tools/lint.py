"""Run every linter."""

import argparse
import subprocess
import sys
from pathlib import Path

from tidy import ROOT, tidy


def files(*patterns: str) -> list[str]:
    listed = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard", *patterns], cwd=ROOT, text=True)
    return [name for name in listed.splitlines() if (ROOT / name).exists()]


def passes(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder that is up to date")
    parser.add_argument("clean", type=Path, help="where files that passed are remembered")
    options = parser.parse_args()
    python = files("*.py", "*.pyi")
    results = {
        "clang-format": passes("clang-format-19", "--dry-run", "--Werror", *files("*.cpp", "*.h", "*.cu", "*.cuh")),
        "layers": passes(sys.executable, "tools/layers.py", "."),
        "shellcheck": passes("shellcheck", "dev", ".ci/run", *files("*.sh", "*.bash")),
        "ruff": passes("ruff", "check", "--quiet", *python) and passes("ruff", "format", "--check", "--quiet", *python),
        "mypy": passes("mypy", "--no-error-summary", *(name for name in python if not name.startswith("tests/"))),
        "clang-tidy": tidy(options.build.resolve(), {ROOT / name for name in files("*.cpp", "*.cu")}, options.clean),
    }
    failed = [name for name, passed in results.items() if not passed]
    print(f"lint: {', '.join(failed)} failed" if failed else "lint: clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
