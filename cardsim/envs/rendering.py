"""How the environments show a position."""

from typing import Any

from cardsim.engine.native.records import Array
from cardsim.games.view import View
from cardsim.support.errors import one_of

_MODES = ["ansi", "human", "rgb_array"]
METADATA: dict[str, Any] = {"render_modes": _MODES, "render_fps": 1}


def check_mode(mode: str | None) -> str | None:
    return None if mode is None else one_of("render_mode", mode, _MODES)


def render(view: View, mode: str | None) -> str | Array | None:
    if mode == "rgb_array":
        from cardsim.charts import frame

        return frame(repr(view))
    if mode == "human":
        print(view)
    return repr(view) if mode == "ansi" else None
