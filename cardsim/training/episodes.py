"""The games that training plays: random rules of the family, and a network that explores them."""

import contextlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardsim.agents.builtin.network.features import OPTION, POSITION
from cardsim.agents.builtin.network.layers import (
    ACTIVATIONS,
    SCORE,
    VALUE,
    evaluate_option,
    is_scored,
    take_in_position,
)
from cardsim.agents.seating import Roster, Schedule, SeatedGames
from cardsim.engine import loop
from cardsim.engine.decisions import usual_option
from cardsim.engine.loop import Player
from cardsim.engine.native.jit import kernel, kernel_of
from cardsim.engine.native.records import Array, Record, scratch
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.seats import players_in
from cardsim.engine.sets import count, lowest, nth, rest, uniform
from cardsim.engine.state import CAPPED, OVER
from cardsim.games.batch import rewards_of
from cardsim.rules import Rules, load_rules
from cardsim.rules.loading import PRESETS
from cardsim.rules.measures import PLACE, Measure
from cardsim.rules.model import answers_to, check_table
from cardsim.support.errors import CardsimError

_SWITCHES = (
    "voluntary_draw", "draw_locks_hand", "lay_several", "wild_optional", "wild_keeps_rank",
    "starter_acts", "pass_on_empty_stock", "stacking", "penalty_ends_turn", "reverse_skips",
)  # fmt: skip
_CHOICES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(_SWITCHES, (False, True)),
    "hand_size": (3, 4, 5, 6, 7, 9),
    "decks": (1, 2),
    "draw_limit": (None, None, 1, 2, 3),
    "play_drawn": ("must", "may", "never"),
    "refill": ("at-once", "when-needed", "never"),
    "wild_draw": ("free", "restricted", "must-change", "challenge"),
    "forget_call": (0, 0.25),
}
_EFFECTS: tuple[dict[str, Any], ...] = (
    {"wild": True}, {"wild": False}, {"skip": True}, {"reverse": True}, {"draw": 1}, {"draw": 2},
    {"draw": 4}, {"again": True}, {"swap": True}, {"rotate": True}, {"finishes": False},
    {"on_own_face": False}, {"copies": 0}, {"copies": 0}, {"copies": 2},
)  # fmt: skip
_MATCHES = ({"target": 100}, {"target": 250}, {"hands": 3})
_CHANCE_OF_A_MATCH = 0.06
_OFTEN_CHANGED = ("crazy-eights", "last-card")


def random_rules(random: np.random.Generator, players: int, like: Rules | None = None) -> Rules:
    """A preset as it is, with an option or two changed, or with many options and cards changed.

    The aim of play is that of `like`: places, or the lowest total in a match, or else to win.
    """

    def one_of(choices: Any) -> Any:
        return choices[random.integers(len(choices))]

    while True:
        options, cards = one_of([(0, 0), (1, 0), (2, 0), (4, 1), (6, 3), (10, 6)])
        base = load_rules(one_of([*PRESETS, *_OFTEN_CHANGED * (4 if options else 0)]))
        changes: dict[str, Any] = {"max_players": 20, "deck": {}}
        for _ in range(options):
            name = one_of([*_CHOICES, "voluntary_draw"])
            changes[name] = one_of([v for v in _CHOICES[name] if v != getattr(base, name)])
        for _ in range(cards):
            face = one_of(base.deck)
            effect = one_of([*_EFFECTS, {"answers": [one_of(base.deck).face]}])
            if not (face.draw and "skip" in effect):
                changes["deck"][face.face] = effect
        present = {card.face for card in base.cards}
        changes["deck"] = {
            f: e for f, e in changes["deck"].items() if f in present or "copies" in e
        }
        changes |= {"play_on": like.play_on, "scoring": like.scoring} if like else {}
        needs_a_match = like is not None and like.is_match and like.scoring == "penalty"
        if needs_a_match or (not changes.get("play_on") and random.random() < _CHANCE_OF_A_MATCH):
            changes |= one_of(_MATCHES)
        with contextlib.suppress(CardsimError):  # Some contradict each other, or lack cards.
            rules = base._changed(changes)
            can_end = sum(card.draws for card in rules.cards) < len(rules.cards)
            if can_end and not _answers_a_challenged_wild(rules):
                check_table(rules, players)
                return rules


def _answers_a_challenged_wild(rules: Rules) -> bool:
    """Such rules are left out, so that a seed draws the rules that it drew in release 0.2.0."""
    wilds = (card for card in rules.cards if card.is_wild and card.draws)
    return rules.wild_draw == "challenge" and any(answers_to(rules, card) for card in wilds)


LAMBDA = 0.7
"""How far a reward reaches back before the network's own values take over (GAE's lambda)."""
FOR_A_CAPPED_GAME = -0.2
"""In wins. If stalling were no worse than losing, a seat that is behind would learn to stall."""
_MAX_ROWS = 1 << 20


class Step(Record):
    """One decision."""

    slot: int
    seat: int
    options: int
    """How many there were. Each has a row of features."""
    choice: int
    chance: float
    """Of that choice."""
    value: float
    """Of the position, as the network saw it."""
    banked: float
    """The reward that the seat already had."""
    stake: int
    """How much reward a value of 1 stands for."""
    target: float
    """The value in hindsight."""


@dataclass
class Episodes:
    steps: Array
    rows: Array
    """The features of each step's options, in the order of the steps."""


def collect(roster: Roster, learner: Player, schedule: Schedule, objective: Measure) -> Episodes:
    """Play games in which `learner` takes the seats that the roster leaves open."""
    tables, slots = roster.context.tables, np.arange(len(schedule))
    table = SeatedGames(roster, len(slots))
    table.seat(slots, schedule.seed, schedule.deals, schedule.lineups)
    table.advance(slots)
    rows, steps = np.empty((_MAX_ROWS, POSITION + OPTION), "f4"), Step.many(_MAX_ROWS // 2)
    used, scale = np.zeros(2, np.int64), objective.reward_scale
    # What each seat has so far, and what one of that is worth. Wins come only at the end.
    so_far = table.public[objective.field or "scores"]
    worth = so_far, scale * objective.sign * bool(objective.field), objective is PLACE
    while len(slots := slots[table.stops[slots] == loop.WAITING]):
        answers = np.empty(len(slots), np.int64)
        if not _explore(table.states, slots, tables, learner, *worth, steps, rows, used, answers):
            break
        table.advance(slots, answers)
    finals = rewards_of(table.states, tables.players, objective).astype(float) * scale
    if objective.is_rate:
        finals[table.states["outcome"] == CAPPED] = FOR_A_CAPPED_GAME
    elif objective is PLACE:
        finals += tables.players  # The rivals that it beat.
        is_in = table.public["sizes"][:, : tables.players] > 0
        finals[is_in & (table.states["capped_hands"][:, None] > 0)] = FOR_A_CAPPED_GAME
    finals[table.public["phase"] != OVER] = np.nan  # The record filled up; their values stand in.
    _look_back(steps[: used[0]], finals)
    return Episodes(steps[: used[0]], rows[: used[1]])


@kernel_of("training")
def _explore(
    states: Array,
    slots: Array,
    rules: RuleTables,
    me: Player,
    so_far: Array,
    worth: float,
    for_places: bool,
    steps: Array,
    rows: Array,
    used: Array,
    answers: Array,
) -> bool:
    """Draw each game's move from the softmax of the scores. False when the record is full.

    For places, a value is the share that the seat will beat of the rivals who are still in. So it
    means the same at a table of two as when two are left of six.
    """
    net = scratch(ACTIVATIONS)
    for n in range(len(slots)):
        view = states[slots[n]].public
        if not is_scored(view, me):
            answers[n] = usual_option(view, rules, view.legal)
            continue
        if used[1] + count(view.legal) > len(rows):
            return False
        take_in_position(view, rules, me, net)
        step, options = steps[used[0]], view.legal
        step.slot, step.seat, step.options = slots[n], view.seat, count(options)
        total = value = chosen = 0.0
        for index in range(step.options):
            evaluate_option(view, rules, me, lowest(options), net)
            options, row = rest(options), rows[used[1] + index]
            for column in range(POSITION):
                row[column] = net.features.position[column]
            for column in range(OPTION):
                row[POSITION + column] = net.features.option[column]
            odds = math.exp(min(max(float(net.heads[SCORE]), -300.0), 300.0))
            total, value = total + odds, value + odds * net.heads[VALUE]
            if uniform(view) * total < odds:  # One pass: keep each with its share so far.
                step.choice, chosen = index, odds
        step.chance, step.value = chosen / total, value / total
        step.banked = worth * so_far[slots[n], view.seat]
        step.stake = players_in(view, rules) - 1 if for_places else 1
        answers[n] = nth(view.legal, step.choice)
        used[0] += 1
        used[1] += step.options
    return True


@kernel
def _look_back(steps: Array, outlook: Array) -> None:
    """Set each step's target to its lambda-return. `outlook` starts as each seat's final reward."""
    for n in range(len(steps) - 1, -1, -1):
        step = steps[n]
        total = outlook[step.slot, step.seat]
        step.target = step.value if math.isnan(total) else (total - step.banked) / step.stake
        by_hindsight, by_value = LAMBDA * step.stake, (1 - LAMBDA) * step.stake
        outlook[step.slot, step.seat] = (
            step.banked + by_hindsight * step.target + by_value * step.value
        )
