"""What tips gain: racing lists on shared deals, and a quick estimate for every further tip.

The list plays some games. At each of its decisions every move is given a worth, and each addition
is credited with how much more its choice is worth than the list's own.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cardsim import api
from cardsim.agents.builtin.network.layers import (
    ACTIVATIONS,
    SCORE,
    evaluate_option,
    take_in_position,
)
from cardsim.agents.builtin.registry import BUILT_IN, LEARNED
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster
from cardsim.agents.tips.strategy import (
    ITS_PHASES,
    TRAIT,
    Strategy,
    as_row,
    holds,
    keep_best,
    suit_to_name,
)
from cardsim.agents.tips.tip import KEEP_WILDS, Clause, Tip
from cardsim.coaching.rollouts import (
    AGENT,
    REFERENCE,
    RIVAL,
    STATE,
    column_of,
    hand_over,
    just,
    roll_out,
)
from cardsim.engine import loop, rng
from cardsim.engine.decisions import usual_options
from cardsim.engine.loop import Player, call
from cardsim.engine.native.jit import inline, kernel_of, noinline
from cardsim.engine.native.records import Array, Record, array, assign, clear, scratch
from cardsim.engine.outcome import OUTCOME, foresee, stand_still
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import contains, count, lowest, only, rest
from cardsim.engine.state import GIVE, PLAY, RULE, WIDTH, State, ViewRecord
from cardsim.games.context import GameContext
from cardsim.games.trait_declarations import DECLINING
from cardsim.games.traits import TRAITS, value_of
from cardsim.results.result import Result
from cardsim.rules.cards import MAX_SEATS
from cardsim.rules.measures import Measure
from cardsim.runs.playing.trials import capped_share

Tips = tuple[Tip, ...]
_FEWEST_GAMES = 20
_MORE_CAPPED = 0.05


@dataclass
class Races:
    context: GameContext
    rival: Agent
    measure: Measure
    seed: int
    workers: int
    seeds_used: int = 0

    @property
    def compiled_rival(self) -> Agent:
        """For the surveys and the examples, which run within kernels and give no figures."""
        return self.rival if self.rival._is_compiled else BUILT_IN["save-the-eight"]

    def next_seed(self) -> int:
        self.seeds_used += 1
        return rng.derive(self.seed, self.seeds_used) & rng.MAX_SEED

    def play(self, agents: Sequence[Agent | Tips], games: float, seed: int | None = None) -> Result:
        """Each plays so many games against a table of the rival. Their names are their indexes."""
        entrants = [
            each(name=str(n)) if isinstance(each, Agent) else Strategy(str(n), each)
            for n, each in enumerate(agents)
        ]
        study = {
            "game": self.context.rules,
            "players": self.context.players,
            "rank_by": self.measure.name,
            "agents": entrants,
            "panel": [self.rival(name=f"the rival {self.rival.name}")],
        }
        seed = self.next_seed() if seed is None else seed
        games = max(int(games), _FEWEST_GAMES)
        return api.run(study, games=games, seed=seed, workers=self.workers, progress=False).cells[0]

    def stalls(self, tips: Tips) -> bool:
        """Whether a list that draws by choice drags games out to the cap, which is slow."""
        if all(tip.trait.about != DECLINING for tip in tips):
            return False
        return self._capped(tips) > self._capped((KEEP_WILDS,)) + _MORE_CAPPED

    def _capped(self, tips: Tips) -> float:
        pair = Strategy("tips", tips), self.compiled_rival
        return capped_share(pair, self.context.rules, self.context.players)

    def leads(self, result: Result) -> pd.DataFrame:
        """How much better the first agent did than each other: `value`, `low` and `high`."""
        pairs = result.paired_differences
        rows = pairs[(pairs["agent"] == "0") & pairs["other"].str.isdecimal()]
        columns = ["difference", "difference_low", "difference_high"]
        value, *ends = self.measure.sign * rows[columns].to_numpy().T + 0.0
        return pd.DataFrame({"value": value, "low": np.minimum(*ends), "high": np.maximum(*ends)})


def without_each(tips: Tips) -> list[Tips]:
    return [tips[:n] + tips[n + 1 :] for n in range(len(tips))]


_PARTS = 8
"""The games are always split alike, so the number of workers changes nothing."""
_TRAITS = len(TRAITS)
_LEARNED = 3
_WORST_SCORE = -6.0
"""Against that of `learned`'s own move. It has learned little of moves that it thinks worse."""


class _Decision(Record):
    worth: Array = array("f8", WIDTH)
    values: Array = array("i8", _TRAITS, WIDTH)
    in_force: int
    """The set of the list's tips whose conditions hold."""
    lineup: Array = array("i8", MAX_SEATS)


_DECISION = _Decision.dtype


class GainEstimates:
    def __init__(
        self,
        trials: Races,
        additions: Sequence[Tip],
        conditions: Sequence[tuple[Clause, ...]],
    ) -> None:
        self._trials = trials
        self._additions = np.array([as_row(tip) for tip in additions])
        self._conditions = np.array([as_row(Tip("most", "wild", when)) for when in conditions])

    def gains(self, tips: Sequence[Tip], games: float, by_learned: bool) -> Array:
        """By place in the list, addition and condition.

        A move's worth is `learned`'s score for it, or else how one game that goes on from it ends.
        """
        trials, games = self._trials, max(int(games), _PARTS)
        players = pausing_roster(trials, tips, LEARNED)
        seed, column = trials.next_seed(), column_of(trials.measure)
        found = np.zeros((_PARTS, len(tips) + 1, len(self._additions), len(self._conditions)))

        def play(part: int) -> None:
            table = trials.context.tables, players, seed, np.arange(part, games, _PARTS)
            _survey(*table, by_learned, column, self._additions, self._conditions, found[part])

        with ThreadPoolExecutor(trials.workers) as threads:
            list(threads.map(play, range(_PARTS)))
        return np.asarray(found.sum(axis=0) * (1 if by_learned else trials.measure.sign) / games)


def pausing_roster(trials: Races, tips: Sequence[Tip], *more: Agent) -> Array:
    """The games pause at each decision of the AGENT, for which the REFERENCE has the tips."""
    agents = [None, trials.compiled_rival, Strategy("tips", tips), *more]
    return Roster(trials.context, agents).players


@kernel_of("the search for tips")
def _survey(
    rules: RuleTables,
    players: Array,
    seed: int,
    deals: Array,
    by_learned: bool,
    column: int,
    additions: Array,
    conditions: Array,
    gains: Array,
) -> None:
    state, decision, me = scratch(STATE), scratch(_DECISION), players[REFERENCE]
    clear(state)  # A deal resets only the fields that its rules can change.
    view = state.public
    state.keeps_clues = state.keeps_choices = True
    for deal in deals:
        for seat in range(rules.players):
            decision.lineup[seat] = AGENT if (seat - deal) % rules.sides == 0 else RIVAL
        loop.take_seats(state, rules, players, seed, deal, decision.lineup)
        answer = loop.NO_MOVE
        while loop.advance_unlogged(state, rules, players, answer) == loop.WAITING:
            if view.phase != GIVE and view.phase != RULE:
                if by_learned:
                    _ask_learned(view, rules, players[_LEARNED], decision)
                else:
                    _play_out(state, rules, players, column, decision)
                if _worths_differ(view, decision):
                    _read_traits(view, rules, me, decision)
                    _credit(view, rules, me, decision, additions, conditions, gains)
            answer = call(me.code[view.phase], view, rules, me)


@inline
def _ask_learned(view: ViewRecord, rules: RuleTables, learned: Player, out: _Decision) -> None:
    net, options, best = scratch(ACTIVATIONS), view.legal, -np.inf
    take_in_position(view, rules, learned, net)
    while options:
        option, options = lowest(options), rest(options)
        evaluate_option(view, rules, learned, option, net)
        out.worth[option], best = net.heads[SCORE], max(best, net.heads[SCORE])
    for option in range(WIDTH):
        out.worth[option] = max(out.worth[option] - best, _WORST_SCORE)


@inline
def _play_out(state: State, rules: RuleTables, players: Array, column: int, out: _Decision) -> None:
    world, options = scratch(STATE), state.public.legal
    assign(world, state)
    hand_over(world, rules, players)
    while options:
        option, options = lowest(options), rest(options)
        out.worth[option] = roll_out(world, rules, players, column, just(option))[1]


@inline
def _worths_differ(view: ViewRecord, decision: _Decision) -> bool:
    options = view.legal
    while options and decision.worth[lowest(options)] == decision.worth[lowest(view.legal)]:
        options = rest(options)
    return options != 0


@inline
def _read_traits(view: ViewRecord, rules: RuleTables, me: Player, out: _Decision) -> None:
    move, options = scratch(OUTCOME), view.legal
    while options:
        option, options = lowest(options), rest(options)
        is_wild = view.phase == PLAY and contains(rules.wilds, option)
        foresee(view, rules, option, suit_to_name(view, rules, me, option) if is_wild else 0, move)
        for trait in range(_TRAITS):
            out.values[trait, option] = value_of(trait, view, rules, move)
    out.in_force = _those_in_force(view, rules, me.tips[: me.tip_count])


@noinline
def _those_in_force(view: ViewRecord, rules: RuleTables, tips: Array) -> int:
    move, found = scratch(OUTCOME), 0
    stand_still(view, move)
    for n in range(len(tips)):
        found |= only(n) if holds(tips[n], view.phase, view, rules, move) else 0
    return found


@inline
def _credit(
    view: ViewRecord,
    rules: RuleTables,
    me: Player,
    decision: _Decision,
    additions: Array,
    conditions: Array,
    gains: Array,
) -> None:
    options, holding = view.legal, _those_in_force(view, rules, conditions)
    usual = _worth(view, rules, me, decision, options, 0)
    for place in range(me.tip_count + 1):
        for n in range(len(additions) if rest(options) else 0):
            chosen = keep_best(options, decision.values[additions[n, TRAIT]], additions[n])
            if chosen != options and contains(additions[n, ITS_PHASES], view.phase):
                gain = _worth(view, rules, me, decision, chosen, place) - usual
                left = holding if gain else 0
                while left:
                    gains[place, n, lowest(left)] += gain
                    left = rest(left)
        if contains(decision.in_force, place) and rest(options):
            options = keep_best(options, decision.values[me.tips[place, TRAIT]], me.tips[place])


@noinline
def _worth(
    view: ViewRecord, rules: RuleTables, me: Player, decision: _Decision, options: int, first: int
) -> float:
    """The mean worth of what the tips from `first` on would choose among these options."""
    tips = decision.in_force >> first << first
    while tips and rest(options):
        tip, tips = me.tips[lowest(tips)], rest(tips)
        options = keep_best(options, decision.values[tip[TRAIT]], tip)
    options = left = usual_options(view, rules, options)
    total = 0.0
    while left:
        total, left = total + decision.worth[lowest(left)], rest(left)
    return total / count(options)
