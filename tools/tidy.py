"""Run clang-tidy on each CMake target as one file, and skip a target that passed before in the same state.

clang-tidy spends nearly all its time in library headers, so it reads them once for each target. The sources are joined
as text, and not by #include, because some checks and warnings look at the main file alone.
"""

import bisect
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OWN_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
# GCC's precompiled headers and its own warning flags mean nothing to clang, and the file names differ within a target.
DROPPED_FLAGS = re.compile(r" -Winvalid-pch| -include \S*cmake_pch\S*| -Wno-restrict| -o \S+ -c .*")
# A macro makes readability-duplicate-include forget the includes of the sources before.
SEAM = "#define NEXT_SOURCE\n#undef NEXT_SOURCE\n"


@dataclass
class Unit:
    directory: str
    command: str
    sources: list[Path] = field(default_factory=list)

    def fingerprint(self, version: bytes) -> str:
        """The same in every clone, so that a fresh one finds its files already checked."""
        digest = hashlib.sha256(version + self.command.replace(str(ROOT), "").encode())
        found = list(self.sources)
        for path in found:
            for name in OWN_INCLUDE.findall(path.read_text()):
                if (ROOT / name).exists() and ROOT / name not in found:
                    found.append(ROOT / name)
        for path in [ROOT / ".clang-tidy", *found]:
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        return digest.hexdigest()

    def findings(self) -> str:
        """What clang-tidy objects to, with the places in the sources; empty if it passes."""
        texts = [source.read_text() + SEAM for source in self.sources]
        starts = [0, *itertools.accumulate(text.count("\n") for text in texts)]

        def place(match: re.Match[str]) -> str:
            index = bisect.bisect_left(starts, int(match[1])) - 1
            return f"{self.sources[index]}:{int(match[1]) - starts[index]}"

        with tempfile.TemporaryDirectory() as folder:
            joined = Path(folder, "joined.cpp")
            joined.write_text("".join(texts))
            command = f"{self.command} -c {shlex.quote(str(joined))}"
            entry = {"directory": self.directory, "command": command, "file": str(joined)}
            Path(folder, "compile_commands.json").write_text(json.dumps([entry]))
            tidy = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "-p", folder, str(joined)]
            done = subprocess.run(tidy, capture_output=True, text=True, check=False)
        said = re.sub(re.escape(str(joined)) + r":(\d+)", place, done.stdout + done.stderr)
        return "" if done.returncode == 0 else f"clang-tidy fails on {self.sources[0].parent}:\n{said}"


def units_of(build: Path, sources: set[Path]) -> list[Unit]:
    units: dict[str, Unit] = {}
    unchecked = set(sources)
    # gpu/ is built twice, and the kernels are checked as the tests build them, which is later: as plain C++.
    for entry in reversed(json.loads((build / "compile_commands.json").read_text())):
        file = Path(entry["file"])
        is_batch = file.parent.name == "Unity"
        members = [Path(name) for name in OWN_INCLUDE.findall(file.read_text())] if is_batch else [file]
        members = [member for member in members if member in unchecked and "-x cu " not in entry["command"]]
        if members:
            unchecked -= set(members)
            unit = Unit(entry["directory"], DROPPED_FLAGS.sub("", entry["command"]))
            units.setdefault(str(file.parent if is_batch else file), unit).sources[:0] = members
    return sorted(units.values(), key=lambda unit: -sum(source.stat().st_size for source in unit.sources))


def tidy(build: Path, sources: set[Path], clean: Path) -> bool:
    version = subprocess.check_output(["clang-tidy-19", "--version"])
    clean.mkdir(parents=True, exist_ok=True)
    marks = [(unit, clean / unit.fingerprint(version)) for unit in units_of(build, sources)]
    stale = [(unit, mark) for unit, mark in marks if not mark.exists()]
    counts = [sum(len(unit.sources) for unit, _ in some) for some in (stale, marks)]
    print(f"clang-tidy: {counts[0]} of {counts[1]} files to check", flush=True)

    def check(unit: Unit, mark: Path) -> bool:
        if findings := unit.findings():
            print(findings, flush=True)
        else:
            mark.touch()
        return not findings

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(lambda pair: check(*pair), stale)))
