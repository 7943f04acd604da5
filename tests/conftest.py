import contextlib
import gc
import io
import os
import textwrap
import warnings
from dataclasses import dataclass

import matplotlib
import pytest

from cardsim.cli import run_command

matplotlib.use("Agg")
# The tests start hundreds of processes, in each of which idle BLAS threads would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    """The libraries' many objects stay for good, so the collector need not go through them."""
    gc.freeze()


@pytest.fixture
def few_resamples(monkeypatch):
    """For tests of leagues that never read the equilibrium's intervals, which take a second."""
    monkeypatch.setattr("cardsim.stats.ratings._RESAMPLES", 4)


@pytest.fixture
def no_warnings():
    """Fail on any warning. Earlier tests' garbage goes first, as it may hold agents' open files."""
    gc.collect()
    with warnings.catch_warnings(action="error"):
        yield


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def cli():
    """Run a command in this process, which spares starting Python and loading the kernels."""

    def run(*words):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = run_command([str(word) for word in words])
        return Ran(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder, and write users' files there, with cardsim imported."""
    monkeypatch.chdir(tmp_path)

    def write(name, code):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"import cardsim\n{textwrap.dedent(code)}", "utf-8")
        return name

    return write
