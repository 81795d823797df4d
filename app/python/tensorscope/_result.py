"""What `compare` returns."""

import json
import os
import shutil
import subprocess
import tempfile
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import Loan
from ._dumps import AnyPath
from ._notebook import page_of

if TYPE_CHECKING:
    import pandas


class Result:
    """A comparison. It is true if it passed, and `str()` gives the verdict.

    It refers to the arrays and files that were compared, and reads them again for pictures and for `save`.
    """

    def __init__(
        self, comparison: _core.Comparison, warnings: list[str], loans: list[Loan], arguments: list[bytes] | None
    ) -> None:
        """`arguments` make the window repeat the comparison, from the current folder."""
        self._comparison = comparison
        self._loans = loans
        self._arguments = arguments
        self._folder = os.getcwd() if arguments else None
        self.passed: bool = comparison.status() == 0
        self.warnings: list[str] = warnings

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self._comparison.verdict()

    def __repr__(self) -> str:
        return "\n".join(self._comparison.findings())

    def to_dict(self) -> dict[str, Any]:
        """What `tensorscope compare --json` prints, with NaN and infinity as floats."""
        return dict(json.loads(self._comparison.json()))

    @cached_property
    def _items(self) -> dict[str, Any]:
        return self.to_dict()

    @property
    def origin(self) -> dict[str, Any] | None:
        """Where the error enters: its `name`, `step`, `text` and `caveat`."""
        return self._items["origin"] and dict(self._items["origin"])

    @property
    def faults(self) -> list[dict[str, Any]]:
        """Every tensor that introduces an error of its own."""
        return list(self._items["faults"])

    @property
    def pairs(self) -> list[dict[str, Any]]:
        """A row for each tensor, with its status, cause, hints and metrics."""
        return list(self._items["pairs"])

    @property
    def summary(self) -> dict[str, Any]:
        """The counts `passed`, `failed` and `unmatched`, and the `coverage`."""
        return dict(self._items["summary"])

    def to_pandas(self) -> "pandas.DataFrame":
        """The pairs as a table."""
        import pandas

        return pandas.DataFrame(self.pairs)

    def save(self, path: AnyPath) -> None:
        """Write a saved result: one HDF5 file that the window opens without the dumps."""
        self._check_unchanged()
        self._comparison.save(os.fsencode(path))

    def report(self, path: AnyPath) -> None:
        """Write a report as .xlsx, .html, .pdf or .md. It needs the window's program."""
        self._comparison.check_output(os.fsencode(path))
        self._run_window("a report", [b"report", b"-o", os.fsencode(os.path.abspath(path))])

    def show(self) -> None:
        """Open the comparison in the window, and wait until that is closed."""
        self._run_window("the window", [])

    def _repr_html_(self) -> str:
        try:
            self._check_unchanged()
            return page_of(self._comparison, self.warnings, self._comparison.maps())
        except _core.Error as error:
            return page_of(self._comparison, [*self.warnings, f"There are no maps: {error}"], None)

    def _check_unchanged(self) -> None:
        for loan in self._loans:
            loan.check_unchanged()

    def _run_window(self, purpose: str, words: list[bytes]) -> None:
        program = shutil.which("tensorscope-gui")
        if program is None:
            raise _core.Error(
                f"{purpose} needs the program tensorscope-gui, which is not on the PATH; install Tensorscope's Debian "
                "package, or save() the result and open that where it is installed"
            )
        with tempfile.TemporaryDirectory(prefix="tensorscope-") as folder:
            arguments = self._arguments
            if arguments is None:
                arguments = [os.fsencode(os.path.join(folder, "result.h5"))]
                self.save(arguments[0])
            # Packages such as OpenCV point these at a Qt of their own.
            environment = {key: value for key, value in os.environ.items() if not key.endswith("PLUGIN_PATH")}
            command = [os.fsencode(os.path.abspath(program)), *words, *arguments]
            done = subprocess.run(
                command,
                cwd=self._folder,
                env=environment,
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
            )
        if done.returncode != 0:
            raise _core.Error(
                done.stderr.strip().replace("tensorscope: error: ", "")
                or f"{program} ended with status {done.returncode}"
            )
