"""Strategy research on shedding card games: Crazy Eights, UNO and their family.

The names in `__all__` are the public API. Each is imported when it is first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from cardsim.support.version import __version__ as __version__

_HOMES = {
    "agents.check": ["Check", "check"],
    "agents.interface": ["Agent"],
    "agents.loading": ["list_agents", "load_agent"],
    "agents.user.decorators": ["agent", "batch_agent", "compiled_agent", "policy_agent"],
    "assessment.assess": ["assess"],
    "assessment.result": ["Assessment"],
    "coaching.advice": ["advise"],
    "coaching.guide.guide": ["guide"],
    "coaching.review.review": ["review"],
    "api": ["compare", "dry_run", "league", "run", "simulate", "tournament"],
    "games.batch": ["Batch"],
    "games.game": ["Game"],
    "games.history": ["Event"],
    "games.view": ["View"],
    "games.views": ["Views"],
    "folders": ["load", "write_report"],
    "coaching.guide.result": ["Guide"],
    "leagues.result": ["League"],
    "results.result": ["Comparison", "Result"],
    "coaching.review.result": ["Review"],
    "studies.result": ["StudyResult"],
    "rules": ["Card", "Rules", "TableRule", "load_rules"],
    "support.errors": ["AgentError", "CardsimError"],
    "training.exploit": ["Exploitation", "exploit"],
    "training.train": ["Training", "train"],
    "training.tune": ["Tuning", "tune"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)

if TYPE_CHECKING:
    from cardsim.agents.check import Check as Check, check as check
    from cardsim.agents.interface import Agent as Agent
    from cardsim.agents.loading import list_agents as list_agents, load_agent as load_agent
    from cardsim.agents.user.decorators import (
        agent as agent,
        batch_agent as batch_agent,
        compiled_agent as compiled_agent,
        policy_agent as policy_agent,
    )
    from cardsim.api import (
        compare as compare,
        dry_run as dry_run,
        league as league,
        run as run,
        simulate as simulate,
        tournament as tournament,
    )
    from cardsim.assessment.assess import assess as assess
    from cardsim.assessment.result import Assessment as Assessment
    from cardsim.coaching.advice import advise as advise
    from cardsim.coaching.guide.guide import guide as guide
    from cardsim.coaching.guide.result import Guide as Guide
    from cardsim.coaching.review.result import Review as Review
    from cardsim.coaching.review.review import review as review
    from cardsim.folders import load as load, write_report as write_report
    from cardsim.games.batch import Batch as Batch
    from cardsim.games.game import Game as Game
    from cardsim.games.history import Event as Event
    from cardsim.games.view import View as View
    from cardsim.games.views import Views as Views
    from cardsim.leagues.result import League as League
    from cardsim.results.result import Comparison as Comparison, Result as Result
    from cardsim.rules import (
        Card as Card,
        Rules as Rules,
        TableRule as TableRule,
        load_rules as load_rules,
    )
    from cardsim.studies.result import StudyResult as StudyResult
    from cardsim.support.errors import AgentError as AgentError, CardsimError as CardsimError
    from cardsim.training.exploit import Exploitation as Exploitation, exploit as exploit
    from cardsim.training.train import Training as Training, train as train
    from cardsim.training.tune import Tuning as Tuning, tune as tune
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'cardsim' has no attribute {name!r}")
        value = getattr(importlib.import_module(f"cardsim.{_HOME_OF[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
