"""Finding the functions that an agent's author meant for a decision, but that are never called."""

import ast
import difflib
import inspect
import re
from collections.abc import Iterable, Iterator

from cardsim.agents.interface import Agent
from cardsim.agents.user.files import FileOrigin
from cardsim.agents.user.frozen import names_in
from cardsim.agents.user.functions import ClassAgent
from cardsim.agents.user.sources import syntax_nodes
from cardsim.engine.state import DECISIONS

_TOPICS = {
    "name_suit": "suit|colou?r",
    "give_drink": "drink",
    "pick_rule": "rule",
    "swap_with": "swap",
    "challenge": "challeng",
}


def near_misses(agent: Agent) -> Iterator[str]:
    """A sentence for each unused function whose name is like that of a decision left open."""
    left_open = [name for name, phase in DECISIONS.items() if phase not in agent._hooks]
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
        on_topic = [each for each in decisions if re.search(_TOPICS[each], name.lower())]
        for decision in on_topic[:1] or difflib.get_close_matches(name.lower(), decisions, 1, 0.8):
            yield name, decision
