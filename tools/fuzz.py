"""Run the libFuzzer targets, starting from the files that the tests make. Exits 1 if any finds a fault."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# This test writes each file in thousands of damaged forms, which the fuzzers make for themselves.
NOT_SEEDS = "BadInput"


def gather_seeds(build: Path, seeds: Path) -> None:
    seeds.mkdir(parents=True)
    subprocess.run(
        ["ctest", "--test-dir", build, "-L", "core|cli|gui|fuzz", "-E", NOT_SEEDS, "-j", str(os.cpu_count())],
        env=os.environ | {"TENSORSCOPE_SEEDS": str(seeds)},
        check=True,
    )


def fuzz(program: Path, work: Path, target: str, seconds: int) -> bool:
    corpus = work / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    log = work / f"{target}.log"
    options = {
        "max_total_time": seconds,
        "timeout": 25,
        "rss_limit_mb": 4096,
        "max_len": 16384,
        "print_final_stats": 1,
        "artifact_prefix": f"{work}/{target}-",
    }
    with log.open("wb") as output, tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        done = subprocess.run(
            [
                program,
                f"--target={target}",
                *(f"-{key}={value}" for key, value in options.items()),
                corpus,
                work / "seeds",
            ],
            env=os.environ | {"TMPDIR": scratch, "XDG_RUNTIME_DIR": scratch},
            stdout=output,
            stderr=output,
            check=False,
        )
    text = log.read_text(errors="replace")
    inputs = re.findall(r"number_of_executed_units: (\d+)", text) or ["0"]
    edges = re.findall(r" cov: (\d+)", text) or ["0"]
    verdict = "no fault" if done.returncode == 0 else f"FAULT: see {log}"
    print(f"{target}: {int(inputs[-1]):,} inputs, {int(edges[-1]):,} edges, {verdict}", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder of the sanitize preset")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="all by default")
    parser.add_argument("--seconds", type=int, default=300, help="for each target")
    options = parser.parse_intermixed_args()
    build = options.build.resolve()
    program, work = build / "tests" / "tensorscope-fuzz", build / "fuzzing"
    known = subprocess.check_output([program], text=True).split()
    if unknown := set(options.targets) - set(known):
        parser.error(f"no target {', '.join(unknown)}; there are {', '.join(known)}")
    if not (work / "seeds").exists():
        gather_seeds(build, work / "seeds")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sound = list(pool.map(lambda target: fuzz(program, work, target, options.seconds), options.targets or known))
    return 0 if all(sound) else 1


if __name__ == "__main__":
    sys.exit(main())
