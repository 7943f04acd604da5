"""What `guide` gives back."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from cardsim.results import wording
from cardsim.results.formats import jsonable
from cardsim.rules import Rules
from cardsim.rules.changes import changes_to_a_preset
from cardsim.rules.measures import Measure
from cardsim.rules.positions import Example, Position, drawn_list
from cardsim.rules.words import unit
from cardsim.support import html
from cardsim.support.text import counted, listing, plain_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from cardsim.agents.interface import Agent
    from cardsim.agents.tips.tip import Tip

BESIDE = ("heuristic", "learned")
_WIDTH = 96


@dataclass(frozen=True)
class GuideFindings:
    tips: "Sequence[Tip]"
    worths: pd.DataFrame
    """For each tip, the loss from leaving it out: `value`, `low` and `high`."""
    standings: pd.DataFrame
    """Those of no tips, the first one, the first two and so on, and then of the agents BESIDE."""
    examples: Sequence[Position | None]
    measure: Measure
    games: int
    warnings: Sequence[str]


class Guide:
    """A short list of tips. Its figures come from deals that the search did not use."""

    def __init__(
        self,
        rules: Rules,
        players: int,
        rival: str,
        seed: int,
        command: str,
        findings: GuideFindings,
    ) -> None:
        from cardsim.agents.tips.strategy import Strategy

        self._rules, self._players, self._rival, self._findings = rules, players, rival, findings
        self.seed = seed
        self.command = command
        self.agent: Agent = Strategy("guide", findings.tips)
        """The agent that plays by the tips."""

    @property
    def win_rate(self) -> float:
        """The list's share of its games."""
        return float(self.standings["win_rate"].iloc[0])

    @property
    def low(self) -> float:
        """The lower end of that win rate's 95% interval."""
        return float(self.standings["low"].iloc[0])

    @property
    def high(self) -> float:
        """The upper end."""
        return float(self.standings["high"].iloc[0])

    @property
    def tips(self) -> pd.DataFrame:
        """A row for each tip: as a file has it, as a sentence, and the loss from leaving it out."""
        from cardsim.agents.tips.wording import sentences

        tips, worths = self._findings.tips, self._findings.worths.rename(columns={"value": "worth"})
        texts = {"tip": list(map(str, tips)), "sentence": sentences(tips, self._rules)}
        return pd.DataFrame(texts).join(worths)

    @property
    def standings(self) -> pd.DataFrame:
        """The list, `heuristic` and `learned`, each against the rival on the same deals."""
        columns = dict.fromkeys(["win_rate", "low", "high", *self._findings.measure.columns])
        table = self._findings.standings[list(columns)].tail(1 + len(BESIDE))
        return table.set_axis(pd.Index(["guide", *BESIDE], name="agent")).reset_index()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Chart the gain as the tips are added, one by one."""
        from cardsim import charts

        measure = self._findings.measure
        table = self._findings.standings[list(measure.columns)].reset_index(drop=True)
        table = table.set_axis(["value", "low", "high"], axis="columns")
        lines = {"these tips": table[: -len(BESIDE)]}
        for row, name in enumerate(BESIDE, len(table) - len(BESIDE)):
            lines[name] = table.iloc[[row, row]].set_axis([0, max(len(self._findings.tips), 1)])
        labels = "Tips followed", measure.label.capitalize()
        colours = charts.colours_for(list(lines))
        return charts.bands(lines, *labels, colours=colours, percent=measure.is_rate, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        summary = {
            "game": self._rules.name,
            "rules": changes_to_a_preset(self._rules)[1],
            "players": self._players,
            "against": self._rival,
            "rank_by": self._findings.measure.name,
            "seed": self.seed,
            "games": self._findings.games,
            **self.standings.drop(columns="agent").to_dict("records")[0],
            "tips": self.tips,
            "standings": self.standings,
            "warnings": self._findings.warnings,
            "command": self.command,
        }
        return dict(jsonable(summary))

    def _title(self) -> str:
        return f"How to play {self._rules.name} with {self._players} players"

    def _introduction(self) -> str:
        from cardsim.agents.tips.wording import how_to_read

        changes, measure = changes_to_a_preset(self._rules)[1], self._findings.measure
        named = [change if len(change) < 40 else change.partition("=")[0] for change in changes]
        parts = [f"The house rules are {listing(named)}."] if changes else []
        if not measure.is_rate:
            parts.append(
                f"The aim is the {'highest' if measure.sign > 0 else 'lowest'} {measure.label}."
            )
        if not self._findings.tips:
            return " ".join([*parts, "No tip is shown to help here. Lay any card that fits."])
        return " ".join([*parts, how_to_read(self._findings.tips, self._rules)])

    def _examples(self) -> list[Example]:
        measure, worths = self._findings.measure, []
        verb = "Worth" if measure.sign > 0 else "Saves"
        scale = "wins in 100" if measure.is_rate else wording.unit_of(measure, self._rules)
        for row in self._findings.worths.to_numpy():
            worth, low, high = (wording.amount(each, measure, 2) for each in row)
            worths.append(f"{verb} {worth} {scale} ({low} to {high})")
        return list(map(Example, self.tips["sentence"], worths, self._findings.examples))

    def _method(self) -> list[str]:
        findings, rivals = self._findings, wording.rivals(self._rival, self._players)
        games = counted(findings.games, unit(self._rules))
        notes = [
            "A tip's figure is the difference from leaving out that one alone, with a 95% "
            f"interval. Each is from {games} against {rivals}, on deals that the search did not "
            "use."
        ]
        if len(findings.tips) < 2:
            notes.append("To look for further tips, allow more --tips or more --games.")
        return [*notes, *findings.warnings]

    def _comparison(self) -> dict[str, list[str]]:
        table = self.standings.replace({"agent": {"guide": "these tips"}})
        return wording.figures(table, ["agent"])

    def __repr__(self) -> str:
        lines = []
        for number, tip in enumerate(self._examples(), 1):
            numbered = textwrap.fill(
                f"{number:2}. {tip.headline}", _WIDTH, subsequent_indent="    "
            )
            lines += [numbered, f"    {tip.figures}."]
        parts = [
            f"{self._title()}, against {self._rival} (seed {self.seed})",
            textwrap.fill(self._introduction(), _WIDTH),
            "\n".join(lines),
            plain_table(self._comparison(), 1),
            *(textwrap.fill(text, _WIDTH) for text in self._method()),
        ]
        return "\n\n".join(part for part in parts if part)

    def _repr_html_(self) -> str:
        tips = drawn_list(self._title(), self._examples(), html.paragraphs([self._introduction()]))
        return tips + html.sheet(f"Against {self._rival}", self._comparison(), self._method())
