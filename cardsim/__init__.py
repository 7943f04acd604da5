"""Strategy research on shedding card games: Crazy Eights and Last Card.

The names in `__all__` are the public API. Each is imported when it is first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "agents.base": ["Agent"],
    "agents.checking": ["check"],
    "agents.decorators": ["agent", "batch_agent", "compiled_agent", "policy_agent"],
    "agents.loading": ["list_agents", "load_agent"],
    "batch": ["Batch"],
    "cards": ["Card"],
    "errors": ["AgentError", "CardsimError"],
    "api": ["compare", "dry_run", "run", "simulate", "tournament"],
    "experiments.result": ["Comparison", "Result"],
    "experiments.study_result": ["StudyResult"],
    "results": ["load", "write_report"],
    "game": ["Game"],
    "history": ["Event"],
    "rules": ["Rules", "TableRule", "load_rules"],
    "view": ["View"],
    "views": ["Views"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'cardsim' has no attribute {name!r}")
        value = getattr(importlib.import_module(f"cardsim.{_HOME_OF[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
