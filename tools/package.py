"""Make the Debian package, the archive of the command line and the Python wheel from a finished build."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import files
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What is loaded by name, so that no linker knows of it.
PLUGINS = "qt6-qpa-plugins, qt6-wayland, libqt6svg6, fonts-dejavu-core"
# What is compiled into the programs, so that no linker knows of it.
BUILT_IN = ("libhdf5-dev", "libhwy-dev")
# NVIDIA's driver asks for these, and they must match the C library of the archive.
DRIVER_NEEDS = ("libdl.so.2", "libpthread.so.0", "librt.so.1")


def output(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def dependencies(programs: list[Path], scratch: Path) -> str:
    (scratch / "debian").mkdir(exist_ok=True)
    (scratch / "debian" / "control").touch()
    return output("dpkg-shlibdeps", "-O", *programs, folder=scratch).removeprefix("shlibs:Depends=")


def make_deb(stage: Path, version: str, architecture: str) -> Path:
    programs = stage / "usr" / "bin"
    output("gzip", "-9n", stage / "usr/share/man/man1/tensorscope.1")
    shutil.copy(ROOT / "LICENSE", stage / "usr/share/doc/tensorscope/copyright")
    for package in BUILT_IN:
        shutil.copy(
            Path("/usr/share/doc", package, "copyright"), stage / f"usr/share/doc/tensorscope/copyright.{package}"
        )
    (stage / "DEBIAN").mkdir(mode=0o755)  # by which dpkg-shlibdeps knows the root of the package
    needed = dependencies([programs / "tensorscope", programs / "tensorscope-gui"], stage.parent)
    fields = {
        "Package": "tensorscope",
        "Version": version,
        "Architecture": architecture,
        "Maintainer": "The Tensorscope project",
        "Section": "devel",
        "Priority": "optional",
        "Installed-Size": output("du", "-sk", stage).split()[0],
        "Depends": f"{needed}, {PLUGINS}",
    }
    if (programs / "tensorscope-torch").exists():
        wanted = dependencies([programs / "tensorscope-torch"], stage.parent).split(", ")
        fields["Suggests"] = ", ".join(package for package in wanted if "torch" in package)
    fields["Description"] = (
        "find where two runs of an ML model differ\n"
        " Compares tensor dumps, training logs and profiler traces, in a window or on\n the command line."
    )
    (stage / "DEBIAN" / "control").write_text("".join(f"{key}: {value}\n" for key, value in fields.items()))
    deb = stage.parent / f"tensorscope_{version}_{architecture}.deb"
    output("dpkg-deb", "--root-owner-group", "-Zgzip", "--build", stage, deb)
    return deb


def package_of(library: Path) -> str:
    """dpkg knows a library under /usr/lib or under /lib, which are one folder."""
    return output("dpkg-query", "--search", str(library.resolve()).removeprefix("/usr").replace("/", "*/", 1)).split(
        ":"
    )[0]


def libraries_of(program: Path) -> list[Path]:
    return [Path(path) for path in re.findall(r"(/\S+) \(0x", output("ldd", program))]


def copy_licences(libraries: list[Path], folder: Path) -> None:
    folder.mkdir(parents=True)
    for package in {*map(package_of, libraries), *BUILT_IN}:
        shutil.copy(Path("/usr/share/doc", package, "copyright"), folder / package)


def make_archive(stage: Path, version: str, architecture: str) -> Path:
    root = stage.parent / f"tensorscope-cli_{version}_{architecture}"
    for folder in ("bin", "lib"):
        (root / folder).mkdir(parents=True)
    program = stage / "usr" / "bin" / "tensorscope"
    libraries = libraries_of(program)
    libc = next(library for library in libraries if library.name.startswith("libc.so"))
    for library in [*libraries, *(libc.with_name(name) for name in DRIVER_NEEDS)]:
        shutil.copy(library, root / "lib" / ("ld.so" if library.name.startswith("ld-") else library.name))
    copy_licences(libraries, root / "licences")
    shutil.copy(ROOT / "LICENSE", root / "licences" / "tensorscope")
    shutil.copy(program, root / "lib")
    Path(shutil.copy(ROOT / "packaging" / "relocatable.sh", root / "bin" / "tensorscope")).chmod(0o755)
    archive = root.with_name(f"{root.name}.tar.gz")
    output("tar", "--owner=0", "--group=0", "-czf", archive, root.name, folder=root.parent)
    return archive


def make_wheel(stage: Path, _version: str, _architecture: str) -> Path:
    """pip builds it again, without Qt. auditwheel then adds the libraries, under names that no other wheel has."""
    licences, plain, whole = (stage.parent / name for name in ("licences", "plain", "whole"))
    copy_licences(libraries_of(stage / "usr" / "bin" / "tensorscope"), licences)
    shutil.copy(
        next(str(file.locate()) for file in files("nanobind") or [] if file.name == "LICENSE"), licences / "nanobind"
    )
    # With the flags of the finished build, ccache has most of the objects.
    defines = ["CMAKE_CXX_COMPILER=c++", "TENSORSCOPE_WERROR=ON", f"TENSORSCOPE_LICENCES={licences}"]
    settings = [f"--config-settings=cmake.define.{define}" for define in defines]
    output(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", *settings, "-w", plain, ROOT)
    output("auditwheel", "repair", "--wheel-dir", whole, *plain.glob("*.whl"))
    return next(whole.glob("*.whl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder that is up to date")
    parser.add_argument("out", type=Path, help="the folder for the three files")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.out) as scratch:
        stage = Path(scratch, "stage").resolve()
        output("cmake", "--install", options.build, "--strip", "--prefix", stage / "usr")
        version = output(stage / "usr" / "bin" / "tensorscope", "--version").split()[-1]
        architecture = output("dpkg", "--print-architecture")
        for make in (make_deb, make_archive, make_wheel):
            made = make(stage, version, architecture)
            print(made.replace(options.out / made.name))


if __name__ == "__main__":
    main()
