"""Run every linter. clang-tidy skips a file that passed before with the same text, headers, flags and checks."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OWN_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
# GCC's precompiled headers, and its own warning flags, mean nothing to clang.
GCC_ONLY = re.compile(r" -Winvalid-pch| -include \S*cmake_pch\S*| -Wno-restrict")


def files(*patterns: str) -> list[str]:
    listed = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard", *patterns], cwd=ROOT, text=True)
    return [name for name in listed.splitlines() if (ROOT / name).exists()]


def passes(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def with_own_headers(source: Path) -> list[Path]:
    found = [source]
    for path in found:
        for name in OWN_INCLUDE.findall(path.read_text()):
            if (ROOT / name).exists() and ROOT / name not in found:
                found.append(ROOT / name)
    return found


def fingerprint(source: Path, command: str, version: bytes) -> str:
    """The same in every clone, so that a fresh one finds its files already checked."""
    digest = hashlib.sha256(version + command.replace(str(ROOT), "").encode())
    for path in [ROOT / ".clang-tidy", *with_own_headers(source)]:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def tidy(build: Path, clean: Path) -> bool:
    version = subprocess.check_output(["clang-tidy-19", "--version"])
    sources = {str(ROOT / name) for name in files("*.cpp", "*.cu")}
    # gpu/ is built twice, and the kernels are checked as the tests build them: as plain C++.
    built = json.loads((build / "compile_commands.json").read_text())
    chosen = {entry["file"]: entry for entry in built if entry["file"] in sources and "-x cu " not in entry["command"]}
    entries = list(chosen.values())
    for entry in entries:
        entry["command"] = GCC_ONLY.sub("", entry["command"])
    clean.mkdir(parents=True, exist_ok=True)
    marks = {entry["file"]: clean / fingerprint(Path(entry["file"]), entry["command"], version) for entry in entries}
    stale = [source for source, mark in marks.items() if not mark.exists()]
    print(f"clang-tidy: {len(stale)} of {len(marks)} files to check", flush=True)

    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(entries))

        def check(source: str) -> bool:
            command = ["clang-tidy-19", "--quiet", "-p", database, source]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode == 0:
                marks[source].touch()
            else:
                print(f"$ {shlex.join(command)}\n{done.stdout}{done.stderr}", flush=True)
            return done.returncode == 0

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return all(list(pool.map(check, stale)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder that is up to date")
    parser.add_argument("clean", type=Path, help="where files that passed are remembered")
    options = parser.parse_args()
    python = files("*.py")
    results = {
        "clang-format": passes("clang-format-19", "--dry-run", "--Werror", *files("*.cpp", "*.h", "*.cu", "*.cuh")),
        "shellcheck": passes("shellcheck", "dev", ".ci/run", *files("*.sh", "*.bash")),
        "ruff": passes("ruff", "check", "--quiet", *python) and passes("ruff", "format", "--check", "--quiet", *python),
        "mypy": passes("mypy", "--no-error-summary", *(name for name in python if not name.startswith("tests/"))),
        "clang-tidy": tidy(options.build.resolve(), options.clean),
    }
    failed = [name for name, passed in results.items() if not passed]
    print(f"lint: {', '.join(failed)} failed" if failed else "lint: clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
