"""What a plan would cost, from a short trial of it."""

import pandas as pd

from cardsim.experiments.layout import Layout
from cardsim.experiments.planning import Ready
from cardsim.experiments.runner import Pace
from cardsim.experiments.work import Job

_SECONDS_IN_ALL = 2.0


def forecast(ready: Ready, workers: int) -> pd.DataFrame:
    """A row for each cell: its coordinates, agents, games and seconds."""
    plan, rows = ready.plan, []
    budget = min(0.1, _SECONDS_IN_ALL / len(plan.cells))
    for index, (cell, agents) in enumerate(zip(plan.cells, ready.agents, strict=True)):
        layout = Layout(plan, index)
        job = Job(layout, agents, per_game=False)
        job.play(0, 1)  # Compiling and loading don't count.
        pace, spent = Pace(job, 0, layout.deals), 0.0
        while spent < budget and pace.next < pace.last:
            chunk = job.play(*pace.take(budget))
            pace.note(chunk)
            spent += chunk[1]
        cost = {
            "entrants": len(cell.entrants),
            "games_in_all": layout.deals * layout.games_a_deal,
            "seconds": pace.seconds_a_deal * layout.deals / workers,
        }
        rows.append({"cell": index} | cell.place | cost)
    return pd.DataFrame(rows)
