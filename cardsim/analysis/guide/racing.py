"""Playing lists of tips against the rival on shared deals. No two trials share any."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cardsim import api
from cardsim.agents.interface import Agent
from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.tip import Tip
from cardsim.engine import rng
from cardsim.results.result import Result
from cardsim.rules import Rules
from cardsim.rules.measures import Measure

Tips = tuple[Tip, ...]


@dataclass
class Trials:
    rules: Rules
    players: int
    rival: Agent
    measure: Measure
    seed: int
    workers: int
    on_games: Callable[[int], object]
    """Is told of the games that have been played."""
    held: int = 0

    def next_seed(self) -> int:
        self.held += 1
        return rng.derive(self.seed, self.held) & rng.MAX_SEED

    def play(self, agents: Sequence[Agent | Tips], games: int, seed: int | None = None) -> Result:
        """Each plays so many games against a table of the rival. Their names are their indexes."""
        entrants = [
            each(name=str(n)) if isinstance(each, Agent) else Strategy(str(n), each)
            for n, each in enumerate(agents)
        ]
        study = {"game": self.rules, "players": self.players, "rank_by": self.measure.name}
        study |= {"agents": entrants, "panel": [self.rival(name="rival")]}
        seed = self.next_seed() if seed is None else seed
        (result,) = api.run(
            study, games=games, seed=seed, workers=self.workers, progress=False
        ).cells
        self.on_games(games * len(agents))
        return result

    def leads(self, result: Result) -> pd.DataFrame:
        """How much better the first agent did than each other: `value`, `low` and `high`."""
        rows = result.paired_differences.query("agent == '0' and other != 'rival'")
        columns = ["difference", "difference_low", "difference_high"]
        value, *ends = self.measure.sign * rows[columns].to_numpy().T
        return pd.DataFrame({"value": value, "low": np.minimum(*ends), "high": np.maximum(*ends)})


def without_each(tips: Tips) -> list[Tips]:
    return [tips[:n] + tips[n + 1 :] for n in range(len(tips))]
