"""What a plan would cost, from a short trial of it."""

import pandas as pd

from cardsim.engine.rng import settle_seed
from cardsim.runs.planning.builder import build_plan
from cardsim.runs.planning.entrants import AgentLoader
from cardsim.runs.planning.options import count_workers
from cardsim.runs.planning.request import Request
from cardsim.runs.playing.chunker import Chunker
from cardsim.runs.playing.job import Job, Task
from cardsim.runs.sums.layout import Layout

_SECONDS_IN_ALL = 2.0


def forecast(request: Request) -> pd.DataFrame:
    """A row for each cell: its coordinates, agents, games and seconds."""
    plan, seated = build_plan(request, settle_seed(request.options.seed), AgentLoader(request))
    workers, rows = count_workers(request.options.workers), []
    budget = min(0.1, _SECONDS_IN_ALL / len(plan.cells))
    for index, (cell, agents) in enumerate(zip(plan.cells, seated, strict=True)):
        layout = Layout(plan, index)
        job = Job(layout, agents, per_game=False)
        job.play(Task(0, 1))  # Compiling and loading don't count.
        chunker, spent = Chunker(job, 0, layout.deals), 0.0
        while spent < budget and chunker.has_deals:
            chunk = job.play(chunker.take(budget))
            chunker.note(chunk)
            spent += chunk.seconds
        cost = {
            "entrants": len(cell.entrants),
            "games_in_all": layout.games,
            "seconds": chunker.seconds_a_deal * layout.deals / workers,
        }
        rows.append({"cell": index} | cell.coordinates | cost)
    return pd.DataFrame(rows)
