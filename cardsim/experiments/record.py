"""All that is known of one cell, fresh or loaded. Results are views of this."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cardsim.errors import CardsimError
from cardsim.experiments.layout import Layout
from cardsim.experiments.plan import Plan
from cardsim.experiments.store import Folder
from cardsim.experiments.tally import Tally

if TYPE_CHECKING:
    from cardsim.agents.base import Agent


@dataclass
class CellRecord:
    plan: Plan
    layout: Layout
    tally: Tally
    folder: Folder | None = None
    agents: "list[Agent] | None" = None
    """The agents themselves, if they played in this process."""
    rows: list[Any] = field(default_factory=list)
    """Arrow tables of per-game rows that are not in the folder."""

    def per_game(self) -> Any:
        """The per-game rows as one Arrow table."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        if not self.plan.per_game:
            raise CardsimError("This run kept no per-game rows. Run it with per_game=True.")
        if self.folder is None:
            return pa.concat_tables(self.rows)
        paths = self.folder.rows(self.layout, self.tally.deals)
        try:
            parts = [pq.ParquetFile(p, page_checksum_verification=True).read() for p in paths]
            return pa.concat_tables(parts)
        except (OSError, ValueError, pa.ArrowException):
            raise self.folder.damaged("its per-game rows can't be read") from None
