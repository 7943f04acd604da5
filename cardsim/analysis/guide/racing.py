"""Playing lists of tips against the rival on shared deals. No two trials share any."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cardsim import api
from cardsim.agents.builtin.registry import BUILT_IN
from cardsim.agents.interface import Agent
from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.tip import KEEP_WILDS, Tip
from cardsim.engine import rng
from cardsim.games.context import GameContext
from cardsim.games.traits.declaring import DECLINING
from cardsim.results.result import Result
from cardsim.rules.measures import Measure
from cardsim.runs.playing.stalling import capped_share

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
