"""Pins what we promise to keep: names, signatures, commands and flags.

Additions are welcome: write them down with CARDSIM_REWRITE_API=1. No line may go or change.
"""

import importlib
import inspect
import os
import pkgutil
import re
from pathlib import Path

import typer

import cardsim
from cardsim.api import RunKeywords
from cardsim.cli import app

PINNED = Path(__file__).with_name("public_api.txt")
MODULES = ("cardsim", "cardsim.compiled", "cardsim.envs")
MADE_BY_USERS = ("Batch", "Game", "GymEnv", "GymVectorEnv", "PettingZooEnv")


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters]
    return str(inspect.Signature(bare))


def members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("cardsim")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def surface():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            has_signature = inspect.isfunction(value) or name in MADE_BY_USERS
            yield path + (signature(value) if has_signature else "")
            for member in members(value) if inspect.isclass(value) else ():
                part = getattr(value, member, None)
                yield f"{path}.{member}" + (signature(part) if callable(part) else "")
    yield from (
        f"a decorated function's {name}" for name in members(type(cardsim.agent(lambda view: 0)))
    )
    yield from (f"run option {name}" for name in RunKeywords.__annotations__)
    for name, command in typer.main.get_command(app).commands.items():
        flags = (flag for each in command.params for flag in each.opts if flag.startswith("-"))
        yield from (f"$ cardsim {name} {flag}" for flag in sorted(flags))


def test_the_public_surface_is_the_pinned_one():
    if os.environ.get("CARDSIM_REWRITE_API"):
        PINNED.write_text("".join(f"{line}\n" for line in surface()))
    assert list(surface()) == PINNED.read_text().splitlines()


def test_no_public_name_is_shadowed_by_a_module():
    modules = {module.name for module in pkgutil.iter_modules(cardsim.__path__)}
    assert not modules & set(cardsim.__all__)


def test_the_reference_has_every_public_name():
    page = (Path(__file__).parent.parent / "docs/reference/api.md").read_text("utf-8")
    names = [name for module in MODULES for name in importlib.import_module(module).__all__]
    assert [name for name in names if not re.search(rf"`@?(\w+\.)*{name}\b", page)] == []
