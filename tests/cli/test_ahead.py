"""The process that compiles beside a first command. It is silent, so only a test sees it fail."""

import subprocess
import sys

from cardsim.cli import ahead
from cardsim.engine.native.cache import cache_folder


def test_it_runs_to_its_end_and_leaves_its_mark():
    mark = cache_folder() / ahead._FINISHED
    before = mark.stat().st_mtime_ns if mark.exists() else 0
    done = subprocess.run([sys.executable, "-P", "-m", ahead.__name__], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert mark.stat().st_mtime_ns > before
