"""Strategy research on shedding card games: Crazy Eights and Last Card.

The names in `__all__` are the public API. Each is imported when it is first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from cardsim.version import __version__ as __version__

_HOMES = {
    "advice": ["advise"],
    "agents.base": ["Agent"],
    "agents.checking": ["Check", "check"],
    "agents.decorators": ["agent", "batch_agent", "compiled_agent", "policy_agent"],
    "agents.loading": ["list_agents", "load_agent"],
    "api": ["compare", "dry_run", "run", "simulate", "tournament"],
    "batch": ["Batch"],
    "cards": ["Card"],
    "errors": ["AgentError", "CardsimError"],
    "experiments.result": ["Comparison", "Result"],
    "experiments.study_result": ["StudyResult"],
    "game": ["Game"],
    "history": ["Event"],
    "results": ["load", "write_report"],
    "rules": ["Rules", "TableRule", "load_rules"],
    "training.train": ["Training", "exploit", "train"],
    "training.tune": ["Tuning", "tune"],
    "view": ["View"],
    "views": ["Views"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)

if TYPE_CHECKING:
    from cardsim.advice import advise as advise
    from cardsim.agents.base import Agent as Agent
    from cardsim.agents.checking import Check as Check
    from cardsim.agents.checking import check as check
    from cardsim.agents.decorators import agent as agent
    from cardsim.agents.decorators import batch_agent as batch_agent
    from cardsim.agents.decorators import compiled_agent as compiled_agent
    from cardsim.agents.decorators import policy_agent as policy_agent
    from cardsim.agents.loading import list_agents as list_agents
    from cardsim.agents.loading import load_agent as load_agent
    from cardsim.api import compare as compare
    from cardsim.api import dry_run as dry_run
    from cardsim.api import run as run
    from cardsim.api import simulate as simulate
    from cardsim.api import tournament as tournament
    from cardsim.batch import Batch as Batch
    from cardsim.cards import Card as Card
    from cardsim.errors import AgentError as AgentError
    from cardsim.errors import CardsimError as CardsimError
    from cardsim.experiments.result import Comparison as Comparison
    from cardsim.experiments.result import Result as Result
    from cardsim.experiments.study_result import StudyResult as StudyResult
    from cardsim.game import Game as Game
    from cardsim.history import Event as Event
    from cardsim.results import load as load
    from cardsim.results import write_report as write_report
    from cardsim.rules import Rules as Rules
    from cardsim.rules import TableRule as TableRule
    from cardsim.rules import load_rules as load_rules
    from cardsim.training.train import Training as Training
    from cardsim.training.train import exploit as exploit
    from cardsim.training.train import train as train
    from cardsim.training.tune import Tuning as Tuning
    from cardsim.training.tune import tune as tune
    from cardsim.view import View as View
    from cardsim.views import Views as Views
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'cardsim' has no attribute {name!r}")
        value = getattr(importlib.import_module(f"cardsim.{_HOME_OF[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
