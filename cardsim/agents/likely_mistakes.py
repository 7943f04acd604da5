"""Mistakes that raise no error: comparisons that can never hold, and functions never called."""

import ast
import contextlib
import difflib
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cardsim.agents.interface import Agent
from cardsim.agents.user.digests import names_in
from cardsim.agents.user.files import FileOrigin, file_of, syntax_nodes
from cardsim.agents.user.functions import ClassAgent, PythonAgent
from cardsim.engine.decisions import DECISIONS
from cardsim.engine.events import NAMES
from cardsim.rules import Rules
from cardsim.rules.cards import Pack, squeeze
from cardsim.rules.options import pack_of
from cardsim.support.errors import CardsimError

_NUMBERS = ("points", "draws", "seat", "next_seat", "stock_size", "turn", "debt")
_NAMES = {"decision": tuple(DECISIONS), "kind": NAMES}
_NUMERIC_VIEWS = {"compiled_agent", "batch_agent"}


def impossible_comparisons(agent: Agent, games: Sequence[Rules]) -> Iterator[str]:
    """A sentence for each. Text that is like no name in these games may be another deck's."""
    packs = list({id(pack := pack_of(rules)): pack for rules in games}.values())
    for where, text, first_line in _code_of(agent):
        nodes = syntax_nodes(text) or []
        has_numeric_suits = not isinstance(agent, PythonAgent) or any(
            name in text for name in _NUMERIC_VIEWS
        )
        comparisons = [node for node in nodes if isinstance(node, ast.Compare)]
        for node in sorted(comparisons, key=lambda node: node.lineno):
            for attribute, value in _compared(node):
                if attribute.attr == "suit" and has_numeric_suits and not isinstance(value, str):
                    continue
                if meant := _meant(attribute.attr, value, packs):
                    yield (
                        f"{where}, line {first_line + node.lineno - 1}: {ast.unparse(attribute)} "
                        f"never equals {value!r}. {meant}"
                    )


def _code_of(agent: Agent) -> Iterator[tuple[str, str, int]]:
    """Each piece of its code: a name for it, its text and the number of its first line."""
    if file := file_of(agent):
        yield Path(file.source.path).name, file.source.text, 1
        yield from ((f"{helper}.py", text, 1) for helper, text in file.source.helpers)
    elif not agent._is_built_in:
        for hook in dict.fromkeys(agent._hooks.values()):
            with contextlib.suppress(OSError, TypeError):
                lines, first = inspect.getsourcelines(hook)
                yield hook.__name__, textwrap.dedent("".join(lines)), first


def _compared(node: ast.Compare) -> Iterator[tuple[ast.Attribute, object]]:
    """Each attribute that is tested for being a constant, or for being among some."""
    for left, test, right in zip(
        [node.left, *node.comparators], node.ops, node.comparators, strict=False
    ):
        pairs: list[tuple[ast.expr, ast.expr]] = []
        if isinstance(test, ast.Eq | ast.NotEq | ast.Is | ast.IsNot):
            pairs = [(left, right), (right, left)]
        elif isinstance(test, ast.In | ast.NotIn) and isinstance(
            right, ast.List | ast.Tuple | ast.Set
        ):
            pairs = [(left, item) for item in right.elts]
        for attribute, constant in pairs:
            if isinstance(attribute, ast.Attribute) and isinstance(constant, ast.Constant):
                is_its_own = isinstance(attribute.value, ast.Name) and attribute.value.id == "self"
                if not is_its_own and type(constant.value) in (int, str):
                    yield attribute, constant.value


def _meant(attribute: str, value: object, packs: Sequence[Pack]) -> str | None:
    """What to write instead, if the attribute can never have this value."""
    names: list[str] = []
    if attribute == "face":
        names = [face for pack in packs if (face := pack.face_called(value))]
        if isinstance(value, int):
            return f'A face is text: write "{names[0] if names else value}".'
    elif attribute == "suit":
        if isinstance(value, int):
            return f'A suit is a name, such as "{packs[0].suits[0]}".'
        for pack in packs:
            with contextlib.suppress(CardsimError):
                names.append(pack.suits[pack.suit_number(value)])
    elif attribute in _NAMES:
        names = [name for name in _NAMES[attribute] if squeeze(name) == squeeze(value)]
    elif attribute in _NUMBERS and isinstance(value, str) and value.isdecimal():
        return f"It is a number: write {value}, without quotes."
    return f'Write "{names[0]}".' if names and value not in names else None


def near_misses(agent: Agent) -> Iterator[str]:
    """A sentence for each unused function whose name is like that of a decision left open."""
    left_open = [name for name, each in DECISIONS.items() if each.phase not in agent._hooks]
    if isinstance(agent, ClassAgent):
        members = inspect.getmembers(agent._kind, inspect.isfunction)
        used = {name for _, method in members for name in names_in(method.__code__)}
        unused = [name for name, _ in members if name not in used and name not in DECISIONS]
        for name, decision in _alike(unused, left_open):
            yield f"The method {name} is never called. Did you mean {decision}?"
    elif isinstance(agent._origin, FileOrigin):
        nodes = syntax_nodes(agent._origin.file.source.text) or []
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        defined = (n for n in getattr(nodes[0], "body", ()) if isinstance(n, ast.FunctionDef))
        unused = [n.name for n in defined if not n.decorator_list and n.name not in used]
        for name, decision in _alike(set(unused) - {agent._origin.name}, left_open):
            decorator = f"@{agent._origin.name}.{decision}"
            yield f"The function {name} is never called. Did you mean to put {decorator} above it?"


def _alike(names: Iterable[str], decisions: list[str]) -> Iterator[tuple[str, str]]:
    for name in sorted(name for name in names if not name.startswith("__")):
        on_topic = [each for each in decisions if re.search(DECISIONS[each].topic, name.lower())]
        for decision in on_topic[:1] or difflib.get_close_matches(name.lower(), decisions, 1, 0.8):
            yield name, decision
