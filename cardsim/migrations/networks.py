"""The weights and the training checkpoints of earlier releases."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim.rules import Rules, load_rules

RELEASED_WEIGHTS = Path(__file__).with_name("weights")
"""Those that `learned` no longer plays with. Older folders have no copies of their own."""

_OF_RELEASE_1 = {
    "crazy-eights": "d564d5bff45e80765d5e8613c6eb5747186e7db51b268af4afe1e4ccff0af613",
    "last-card": "a4a0ac79e8218947d83868f591351d1024196c38bda2e0dd32e7cfdc02756fe7",
}
_OF_RELEASES_2_AND_3 = {
    "crazy-eights": "20cf3c4733e4d2b0bc3148bdc5ce03e359c3b52ae9cd355e0a307055c3c10dc0",
    "last-card": "ed186137d44b6a4a3f3a61f721a85f851bb76ceb92a5c0f9be9a6cc1c3130ba4",
    "family": "ccc9954249f07f73e8547cb9e0b0cc2ee033d9bed1c936747e9e6cbe27f0beaa",
    "places": "9e59c5e5e8e806daa53771576635139a940f2a5e7f38eb5be98a440751938e0f",
    "penalty": "6f9a764f5ec233f385e833990434384320c5bd68d7f4a0c0617088dbfef2ea9d",
    "own-points": "3cab7c51f23b81c9fb5aad9f6f46ef78e568c4d20e3abd5e82af6545cca5cf9f",
}
_IGNORED = {"name", "max_players", "max_turns", "max_hands", "rule_menu", "scoring"}


def chosen_by_release_1(rules: Rules) -> str:
    """The checksum of the weights that `learned` played these rules with. It knew two decks."""
    return _OF_RELEASE_1["crazy-eights" if len(rules.cards) == 52 else "last-card"]


def chosen_by_release_3(rules: Rules, is_large_table: bool) -> str:
    """The same for releases 0.2.0 and 0.3.0."""
    if rules.play_on:
        return _OF_RELEASES_2_AND_3["places"]
    if rules.is_match and rules.scoring == "penalty":
        return _OF_RELEASES_2_AND_3["own-points" if is_large_table else "penalty"]
    for preset, ignored in (("crazy-eights", _IGNORED | {"target"}), ("last-card", _IGNORED)):
        if rules.model_dump(exclude=ignored) == load_rules(preset).model_dump(exclude=ignored):
            return _OF_RELEASES_2_AND_3[preset]
    return _OF_RELEASES_2_AND_3["family"]


def upgrade_weights(data: dict[str, Any]) -> None:
    """They make the same moves afterwards."""
    if data["format"] == 1:
        data["weights"] = _widened(np.array(data["weights"], "f4"))
        data |= {"patience": None, "decisions": ["play", "name_suit", "pick_rule"]}


def upgrade_checkpoint(body: dict[str, Any]) -> None:
    settings = body["settings"]
    if body["format"] == 1:
        arrays = np.frombuffer(base64.b64decode(body["arrays"]), "<f4").reshape(-1, _NARROW_SIZE)
        widened = np.array([_widened(each) for each in arrays], "<f4")
        body["arrays"], settings["variants"] = base64.b64encode(widened.tobytes()), []
    if body["format"] <= 2:
        settings["rivals"] = [name for name, _digest in settings["rivals"]]


_NARROW_SIZE = 64 * 64 + 32 + 64 * 32 + 32 * 2


def _widened(narrow: NDArray[Any]) -> NDArray[Any]:
    """Format 1 has 24 + 40 inputs and 64 units where format 2 has 56 + 96 and 96. The rest is 0."""
    first, bias, second, heads = np.split(narrow, np.cumsum([64 * 64, 32, 64 * 32]))
    wide_first, wide_second = np.zeros((56 + 96, 96), "f4"), np.zeros((96, 32), "f4")
    wide_first[[*range(24), *range(56, 56 + 40)], :64] = first.reshape(64, 64)
    wide_second[:64] = second.reshape(64, 32)
    return np.concatenate([wide_first.ravel(), bias, wide_second.ravel(), heads])
