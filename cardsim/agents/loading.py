"""From the way that an agent is named to the agent."""

import ast
import logging
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.hand_ins import HandIns
from cardsim.agents.interface import Agent, spell_parameters
from cardsim.agents.tips.strategy import StrategyOrigin
from cardsim.agents.user.decorators import agent as make_agent
from cardsim.agents.user.files import FileOrigin, Source, file_of, forget_files, load_file
from cardsim.support.errors import AgentError, CardsimError, brief, unknown
from cardsim.support.files import plain_key, user_path

AgentLike: TypeAlias = Agent | str | os.PathLike[str] | Callable[..., Any]
Reader: TypeAlias = Callable[[Path], Source]

MAX_SPEC = 2000
_FILE = re.compile(r"(.+?\.(?:py|json|toml))(?::(\w+))?\s*(\(.*\))?", re.IGNORECASE | re.DOTALL)
_BUILT_IN = re.compile(r"([^(]*?)\s*(\(.*)?", re.DOTALL)
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}


def list_agents() -> list[Agent]:
    """The built-in agents."""
    return list(BUILT_IN.values())


def load_agent(agent: AgentLike, /, **parameters: Any) -> Agent:
    """An agent by its name: `"heuristic(hold_wilds=2)"`, `"mine.py:hoarder"`, `"tips.toml"`.

    Loading a Python file runs it afresh.
    """
    forget_files()
    found = resolve(agent, Path())
    return found(**parameters) if parameters else found


def resolve(agent: AgentLike, base: Path, read: Reader = Source.read) -> Agent:
    """Load an agent, with its paths counted from `base`. `read` gets the text of a file."""
    if isinstance(agent, Agent):
        return agent
    if not isinstance(agent, str | os.PathLike):
        if not callable(agent) and hasattr(agent, "play"):
            raise CardsimError(f"Give the class {type(agent).__name__}, and not an instance of it.")
        return make_agent()(agent)
    text = os.fspath(agent).strip()
    if len(text) > MAX_SPEC:
        raise CardsimError(f"An agent's name is limited to {MAX_SPEC:,} characters.")
    head, call = _BUILT_IN.fullmatch(text).groups()  # type: ignore[union-attr]
    name, match = plain_key(head).replace("_", "-"), _FILE.fullmatch(text)
    if match:
        file, attribute, call = match.groups()
        found = _from_file(base / Path(os.path.expanduser(file)), attribute, read)
    elif name in BUILT_IN:
        found = BUILT_IN[name]
    elif text and is_folder(base / text):
        raise CardsimError(f"{text} is a folder. Name one agent in it, as FILE.py or FILE.py:NAME.")
    else:
        raise CardsimError(
            f"{unknown('agent', head, (a.name for a in list_agents()))} Your own are FILE.py:NAME "
            "or FILE.toml, and no folder has that name either."
        )
    parameters = _parse_parameters(call) if call else {}
    if not match and parameters.get("weights") and isinstance(parameters["weights"], str):
        parameters["weights"] = (base / user_path(parameters["weights"])).as_posix()
    return found(**parameters) if parameters else found


def expand_folders(
    agents: Iterable[AgentLike], base: Path
) -> tuple[list[tuple[str, AgentLike]], dict[str, str]]:
    """Each agent with a name to report it by, and each folder's hand-ins in place of the folder.

    Also returns what the folders don't enter, with the reasons.
    """
    entries: list[tuple[str, AgentLike]] = []
    not_entered: dict[str, str] = {}
    for agent in agents:
        if not isinstance(agent, str | os.PathLike):
            entries.append((resolve(agent, base).name, agent))
        elif not (text := os.fspath(agent)) or text in BUILT_IN or not is_folder(base / text):
            entries.append((text, agent))
        else:
            hand_ins = HandIns(base / text)
            not_entered |= hand_ins.not_entered
            for name, file in hand_ins.entered:
                path = Path(text, file.relative_to(base / text)).as_posix()
                entries.append((name, f"{path}(name={name!r})"))
    return entries, not_entered


def source_file_in(agent: object) -> str | None:
    """The path of the Python or strategy file that an agent's name begins with, if it does."""
    if not isinstance(agent, str | os.PathLike):
        return None
    match = _FILE.fullmatch(os.fspath(agent).strip()[:MAX_SPEC])
    return Path(match[1]).as_posix() if match and not match[1].lower().endswith(".json") else None


def source_of(agent: Agent) -> Source | None:
    """The text that an agent was loaded from, if it came from a Python or strategy file."""
    if isinstance(agent._origin, StrategyOrigin):
        return agent._origin.source
    return file.source if (file := file_of(agent)) else None


def _from_file(path: Path, name: str | None, read: Reader) -> Agent:
    if path.suffix.lower() == ".json":
        label = path.resolve().parent.name if path.stem == "weights" else path.stem
        return BUILT_IN["learned"](weights=path.as_posix(), name=label or path.stem)
    if path.suffix.lower() == ".toml":
        if name:
            raise CardsimError(f"{path} holds one strategy. Leave out :{name}.")
        strategy = StrategyOrigin(read(path)).load()
        for number, tip in enumerate(strategy._tips, 1):
            if not tip.can_apply:
                message = "%s: tip %d can never act, as its condition never holds: %s"
                logging.getLogger("cardsim").warning(message, path, number, tip)
        return strategy
    file = load_file(read(path))
    names = [name] if name else file.agent_names()
    if len(names) > 1:
        raise AgentError(f"{path} has several agents: {', '.join(names)}. Write {path}:{names[0]}.")
    return FileOrigin(file, names[0]).load()


def _parse_parameters(call: str) -> dict[str, Any]:
    """Read "(a=1, b=yes)". Only literal values are read, and nothing is run."""
    try:
        node = ast.parse(f"agent{call}", mode="eval").body
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name) or node.args:
            raise ValueError
        parameters = {
            pair.arg: _WORDS.get(pair.value.id.lower(), pair.value.id)
            if isinstance(pair.value, ast.Name)
            else ast.literal_eval(pair.value)
            for pair in node.keywords
            if pair.arg
        }
        if len(parameters) != len(node.keywords):
            raise ValueError
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError, OverflowError):
        raise CardsimError(
            f"Can't read the parameters {brief(call)}. Give each once, as in "
            '"heuristic(hold_wilds=2, voids=1)", with any text in quotes.'
        ) from None
    return parameters


def spec_of(agent: Agent) -> str | None:
    """The text that loads this agent again; None if it lives only in this process."""
    if agent._origin is None:
        return None
    label = {"name": agent._label} if agent._label else {}
    return f"{agent._origin}{spell_parameters(agent._given | label)}"


def listed(agents: Iterable[Any]) -> list[AgentLike]:
    """Agents may be given one by one, or in a list."""
    return [a for each in agents for a in (each if isinstance(each, list | tuple) else [each])]


def is_folder(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and os.path.isdir(path)
