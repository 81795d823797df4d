import shutil
import subprocess
import sysconfig

import pytest
import torch

torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def fresh_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


@pytest.fixture
def command():
    """Runs the `tensorscope` that was installed with the package, or else the one on the PATH."""
    program = shutil.which("tensorscope", path=sysconfig.get_path("scripts")) or "tensorscope"
    return lambda *args: subprocess.run([program, *args], capture_output=True, text=True, check=False)
