"""The weights and the training checkpoints of earlier releases."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cardsim.rules import Rules, load_rules

RELEASED_WEIGHTS = Path(__file__).with_name("weights")
"""Those that `learned` no longer plays with. Older folders have no copies of their own."""

_HAND_MODEL = Path(__file__).with_name("hand_model-0.3.json")
"""`search` plays earlier weights with the model of hands that went with them."""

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


def _network_of(version: int, position: Sequence[str], option: Sequence[str]) -> dict[str, Any]:
    """Formats 1 and 2 had so many of the catalogue's first inputs, and did not name them."""
    of_position, of_option, first = (24, 40, 64) if version == 1 else (56, 96, 96)
    return {"inputs": [*position[:of_position], *option[:of_option]], "widths": [first, 32]}


def upgrade_weights(data: dict[str, Any], position: Sequence[str], option: Sequence[str]) -> None:
    """They make the same moves afterwards."""
    if data["format"] <= 2:
        data |= _network_of(data["format"], position, option)
        data["decisions"] = ["play", "name_suit", "pick_rule", "swap_with", "challenge"]
    if data["format"] == 1:
        data |= {"patience": None, "decisions": ["play", "name_suit", "pick_rule"]}


def hand_model_for(version: int) -> Path | None:
    """For weights of this format. None stands for today's."""
    return _HAND_MODEL if version <= 2 else None


def upgrade_checkpoint(
    body: dict[str, Any], position: Sequence[str], option: Sequence[str]
) -> None:
    settings = body["settings"]
    if body["format"] == 1:
        settings["variants"] = []
    if body["format"] <= 2:
        body |= _network_of(body["format"], position, option)
        settings["rivals"] = [name for name, _digest in settings["rivals"]]
