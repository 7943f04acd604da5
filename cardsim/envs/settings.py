"""The settings that an environment is made with, and that can't be changed afterwards."""

from typing import Any

from cardsim.support.errors import CardsimError

_SETTINGS = (
    "rivals", "rival_pool", "game", "players", "rules", "reward", "seat", "on_illegal",
    "true_bounds",
)  # fmt: skip


def refuse_a_setting(name: str) -> None:
    if name not in _SETTINGS:
        return
    message = f"{name} can't be changed. Make a new environment with it."
    if name.startswith("rival"):
        message += " For self-play, give it a policy_agent that calls your latest model."
    raise CardsimError(message)


class FixedSettings:
    """Refuses an assignment to a setting, which would be kept and have no effect."""

    def __setattr__(self, name: str, value: Any) -> None:
        if type(self).__module__.startswith("cardsim."):  # A user's subclass may have its own.
            refuse_a_setting(name)
        super().__setattr__(name, value)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """What Gymnasium's vectors call, through any wrappers, which would else keep the value."""
        if not hasattr(self, name):
            refuse_a_setting(name)
        if is_set := force or hasattr(self, name):
            setattr(self, name, value)
        return is_set
