"""Check that each folder includes only from the layers below its own. Exits 1 if one does not."""

import argparse
import os
import re
import sys
from pathlib import Path

# From the bottom up. The folders of one layer may not use one another.
LAYERS = [
    ["core/base"],
    ["core/text", "core/tensor"],
    ["core/tables", "core/compute"],
    ["core/json", "core/report", "core/cpu", "gpu"],
    ["core/options", "core/quantised"],
    ["core/dumps"],
    ["core/tokens"],
    ["core/align", "core/diagnosis", "core/inspect", "core/exchange", "core/example", "core/pairing"],
    ["core/compare", "core/rotate", "core/accuracy", "core/logs", "core/traces", "core/watch"],
    ["core/results", "core/anatomy"],
    ["core/sources"],
    ["core/investigation"],
    ["app/cli", "app/torch", "app/gui/plots"],
    ["app/python", "app/gui/tensorplots", "app/gui/curveplots", "app/gui/traceplots", "app/gui/watchplots"],
    ["app/gui/views"],
    ["app/gui/report", "app/gui/shell"],
    ["app/gui/tensorview"],
    ["app/gui/compare", "app/gui/rotate", "app/gui/accuracy", "app/gui/curves", "app/gui/trace", "app/gui/watch"],
    ["app/gui/window"],
    ["app"],
    ["tests", "bench", "gpu/check"],
]
HEIGHTS = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}
# Only the programs stand directly in app/, and a new folder in it needs a place of its own.
FILES_ONLY = "app"
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
QT_HEADER = re.compile(r"Q[A-Zt]|q\w+\.h$")


def folder_of(path: Path) -> str | None:
    """The innermost folder around a file that has a layer."""
    around = [str(folder) for folder in path.parents if str(folder) != FILES_ONLY or folder == path.parent]
    return next((folder for folder in around if folder in HEIGHTS), None)


def may_use(user: str, used: str) -> bool:
    if user == used or HEIGHTS[user] == len(LAYERS) - 1:
        return True
    # The core leaves the choice of a backend to the programs, and the window does not parse a command line.
    is_barred = (user.startswith("core/") and used == "gpu") or (user.startswith("app/gui/") and used == "app/cli")
    return HEIGHTS[used] < HEIGHTS[user] and not is_barred


def may_use_qt(user: str) -> bool:
    return user.startswith("app/gui/") or user in ("app", "tests", "bench")


def faults_in(root: Path, path: Path) -> list[str]:
    user = folder_of(path)
    if user is None:
        return [f"{path}: its folder has no layer; give it one in tools/layers.py"]
    faults = []
    for number, line in enumerate((root / path).read_text().splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        beside = path.parent / match[2]
        included = Path(os.path.normpath(beside if match[1] == '"' and (root / beside).exists() else match[2]))
        used = folder_of(included)
        if used is not None and not may_use(user, used):
            faults.append(f"{path}:{number}: {user} may not include from {used}; see tools/layers.py")
        elif used is None and QT_HEADER.match(match[2]) and not may_use_qt(user):
            faults.append(f"{path}:{number}: {user} may not use Qt")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the root of the repository")
    root = parser.parse_args().root
    sources = [path for top in ("core", "gpu", "app") for path in sorted((root / top).rglob("*"))]
    paths = [path.relative_to(root) for path in sources if path.suffix in (".h", ".cpp", ".cu", ".cuh")]
    faults = [fault for path in paths for fault in faults_in(root, path)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
