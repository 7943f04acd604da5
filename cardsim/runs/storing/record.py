"""All that is known of one cell, fresh or loaded. Results are views of this."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cardsim.runs.planning.plan import Cell, Entrant, Plan
from cardsim.runs.storing.folder import RunFolder
from cardsim.runs.sums import estimates, stopping
from cardsim.runs.sums.layout import Layout
from cardsim.runs.sums.tally import Tally
from cardsim.stats.intervals import ALPHA
from cardsim.support.errors import CardsimError

if TYPE_CHECKING:
    from cardsim.agents.interface import Agent


@dataclass
class CellRecord:
    plan: Plan
    layout: Layout
    tally: Tally
    folder: RunFolder | None = None
    agents: "list[Agent] | None" = None
    """The agents themselves, if they played in this process."""
    audited: bool = False
    """Whether they have been seen to play these games again."""
    rows: list[Any] = field(default_factory=list)
    """Arrow tables of the rows that are not in the folder."""
    alpha: float = ALPHA
    """The chance of a false verdict in one of its tables. Cells in one table share it out."""
    computed: dict[object, Any] = field(default_factory=dict, init=False)
    """The tables that have been made of its figures since play ended."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"computed": {}}

    @property
    def cell(self) -> Cell:
        return self.layout.cell

    @property
    def games(self) -> int:
        return self.tally.deals * self.layout.games_a_deal

    @property
    def unrepeatable(self) -> list[Entrant]:
        """The entrants that don't repeat their games."""
        flagged = zip(self.cell.entrants, self.tally.unrepeatable, strict=True)
        return [entrant for entrant, flag in flagged if flag or entrant.deal_seed is not None]

    @property
    def reason_to_stop(self) -> str | None:
        return stopping.reason_to_stop(self.plan, self.layout, self.tally)

    @property
    def multiplier(self) -> float | None:
        return estimates.multiplier(self.plan, self.tally.deals)

    def pairing(self, number: int) -> "CellRecord":
        """The cell that played the games of one pair. Only a league's total has such."""
        raise NotImplementedError

    def per_game(self) -> Any:
        """The per-game rows as one Arrow table."""
        if self.plan.league:
            raise CardsimError(
                "A league keeps no per-game rows. Hold a tournament with per_game=True."
            )
        if not self.plan.per_game:
            raise CardsimError("This run kept no per-game rows. Run it with per_game=True.")
        return self.all_rows()

    def all_rows(self) -> Any:
        import pyarrow as pa
        import pyarrow.parquet as pq

        if self.folder is None:
            return pa.concat_tables(self.rows)
        paths = self.folder.rows(self.layout, self.tally.deals)
        try:
            parts = [pq.ParquetFile(p, page_checksum_verification=True).read() for p in paths]
            return pa.concat_tables(parts).replace_schema_metadata()
        except (OSError, ValueError, pa.ArrowException):
            raise self.folder.damaged("its rows can't be read") from None
