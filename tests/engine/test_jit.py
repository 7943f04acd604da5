"""The kernel cache, and the bit tricks' compiled twins."""

import gc
import importlib
import inspect
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.registry import CPUDispatcher

from cardsim.engine import rng, sets
from cardsim.engine.native.cache import kernel_sources, symbol_of
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.linking import OFFERED
from cardsim.games.trait_declarations import by_index
from cardsim.support.files import PACKAGE

PROGRAM = """
from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import any_option
from cardsim.engine.loop import Player
from cardsim.engine.state import ViewRecord
from cardsim.engine.rule_tables import RuleTables
view, picks = ViewRecord.one(), []
view.legal = 0b1011010011
for _ in range(20):
    picks.append(any_option(view, RuleTables.one(), Player.one()))
print(picks)
import sys; print("Compiled" * len(any_option.stats.cache_misses), file=sys.stderr)
"""


@pytest.fixture
def install(tmp_path):
    """A copy of the package, in a folder with a space in its name."""
    folder = tmp_path / "my install"
    shutil.copytree(PACKAGE, folder / "cardsim", ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def start(folder, **env):
    env = os.environ | {"NUMBA_CACHE_DIR": str(folder.parent / "cache")} | env
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-B", "-c", PROGRAM], cwd=folder, env=env, **pipes)


def finish(process):
    """What it printed, and whether it compiled."""
    out, err = process.communicate()
    assert process.returncode == 0, err
    return out, "Compiled" in err


def test_the_cache_is_shared_and_mended_and_never_stale(install):
    files = sorted(install.rglob("*"))
    (picks, _), (twin, _) = map(finish, [start(install), start(install)])  # Two first runs at once.
    assert twin == picks
    assert finish(start(install)) == (picks, False)
    assert sorted(install.rglob("*")) == files, "a read-only install would have failed"

    assert finish(start(shutil.copytree(install, install.with_name("copy")))) == (picks, False)

    for path in (install.parent / "cache").rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:40])
    assert finish(start(install)) == (picks, True)
    assert finish(start(install)) == (picks, False)

    for path in (install.parent / "cache").rglob("*.nb?"):
        path.unlink()
    translations = sorted((install.parent / "cache").rglob("cardsim.helper.*"))
    for path in translations[::2]:
        path.write_bytes(path.read_bytes()[:-9] + b"scribbles")
    kept = {path: path.stat().st_mtime_ns for path in translations[1::2]}
    assert finish(start(install)) == (picks, True)
    assert kept and kept == {path: path.stat().st_mtime_ns for path in kept}

    callee = install / "cardsim/engine/sets.py"  # As another version would have it.
    callee.write_text(callee.read_text().replace("below(view, count(members))", "0"))
    assert finish(start(install)) == (f"{[0] * 20}\n", True)

    for file, compiles in (("results/wording.py", False), ("stats/intervals.py", True)):
        with (install / "cardsim" / file).open("a") as source:
            source.write("# Edited. Only the second has constants that a kernel reads.")
        assert finish(start(install))[1] == compiles


def test_the_cache_is_named_after_every_file_that_compiled_code_reads():
    sources = set(kernel_sources())
    for path in PACKAGE.rglob("[!_]*.py"):
        if not path.is_relative_to(PACKAGE / "envs"):
            importlib.import_module(
                ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
            )
    kernels = [each.py_func for each in gc.get_objects() if type(each) is CPUDispatcher]
    for function in [*kernels, *OFFERED]:
        if str(function.__module__).startswith("cardsim."):
            used = inspect.getclosurevars(function).globals.values()
            code = [each for each in used if inspect.ismodule(each) or inspect.isfunction(each)]
            files = {Path(inspect.getfile(each)) for each in [function, *code]}
            assert {file for file in files if file.is_relative_to(PACKAGE)} <= sources, function


def test_every_way_of_compiling_gives_the_same_picks(install):
    expected, _ = finish(start(install))
    (install / "file").touch()
    assert finish(start(install, NUMBA_CACHE_DIR=str(install / "file/cache"))) == (expected, True)
    assert finish(start(install, NUMBA_BOUNDSCHECK="1")) == (expected, True)
    portable = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    assert finish(start(install, **portable)) == (expected, True)


def test_a_slow_kernel_says_what_it_is_once(install):
    code = (
        "import cardsim; from cardsim.agents.builtin.heuristic import best_score; "
        "from cardsim.engine.loop import address_of; address_of(best_score)"
    )
    env = os.environ | {"NUMBA_CACHE_DIR": str(install / "cache")}

    def notice():
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True).stderr

    def delete(pattern):
        for path in (install / "cache").rglob(pattern):
            path.unlink()

    assert notice().startswith(b"Compiling the agent heuristic,")
    delete("*.nb?")  # As a second worker finds it, while the first is still compiling.
    next((install / "cache").rglob("*.announced")).touch()
    assert notice() == b""
    delete("*.announced")
    assert notice() == b""


@kernel
def sums(counts, taken, members):
    return sets.total(counts, members), sets.total_left(counts, taken, taken, members)


def test_sums_of_bytes_equal_their_python_twins():
    chance = np.random.default_rng(0)
    for members in chance.integers(-(2**63), 2**63, 100).tolist():
        counts = chance.integers(0, 256, 64, np.uint8)
        assert sums(counts, counts // 3, members) == sums.py_func(counts, counts // 3, members)


@kernel
def tricks(members, n, stream):
    return (
        (sets.count(members), sets.lowest(members), sets.choose(n, members, stream)),
        (sets.nth(members, n), sets.nth_by_stepping(members, n)),
        (rng.step(stream), rng.below(stream, 1000), rng.derive(stream, n)),
    )


def test_compiled_tricks_equal_their_python_twins():
    chance = random.Random(0)
    for _ in range(300):
        members, stream = chance.getrandbits(62) | 2, chance.getrandbits(64) - 2**63
        listed = [bit for bit in range(62) if members >> bit & 1]
        n = chance.randrange(len(listed))
        assert tricks(members, n, stream) == tricks.py_func(members, n, stream)
        assert tricks(members, n, stream)[1] == (listed[n], listed[n])


def test_helpers_from_one_def_have_symbols_of_their_own():
    one, same, other = (by_index([number]) for number in (sets.count, sets.count, sets.lowest))
    assert symbol_of(one, ()) == symbol_of(same, ()) != symbol_of(other, ())
