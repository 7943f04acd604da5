"""What `guide` gives back."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from cardsim.results import wording
from cardsim.results.base import Part, Shown, sheet
from cardsim.rules import Rules, load_rules
from cardsim.rules.loading import changes_to_a_preset
from cardsim.rules.measures import Measure
from cardsim.rules.positions import Example, Position, drawn_list
from cardsim.rules.words import difference_in_words, sections, unit
from cardsim.support import html
from cardsim.support.files import write_whole
from cardsim.support.text import counted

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


def _paragraph(text: str) -> Part:
    return Part(textwrap.fill(text, _WIDTH), html.paragraphs([text]))


class Guide(Shown):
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
        texts = {
            "tip": list(map(str, tips)),
            "sentence": sentences(tips, self._rules, self._players),
        }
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

    def _summary(self) -> dict[str, Any]:
        return {
            "game": self._rules.name,
            "rules": changes_to_a_preset(self._rules)[1],
            "players": self._players,
            "against": self._rival,
            "rank_by": self._findings.measure.name,
            "seed": self.seed,
            "games": self._findings.games,
            **{str(key): value for key, value in self.standings.iloc[0].drop("agent").items()},
            "tips": self.tips,
            "last_rules": self._ending(),
            "standings": self.standings,
            "warnings": self._findings.warnings,
            "command": self.command,
        }

    def _title(self) -> str:
        return f"How to play {self._rules.name} with {self._players} players"

    def _introduction(self) -> str:
        from cardsim.agents.tips.wording import how_to_read

        preset, measure = load_rules(changes_to_a_preset(self._rules)[0]), self._findings.measure
        is_usual = sections(preset) == sections(self._rules)
        parts = [] if is_usual else [f"House rules: {difference_in_words(preset, self._rules)}"]
        if not measure.is_rate:
            parts.append(
                f"The aim is the {'highest' if measure.sign > 0 else 'lowest'} {measure.label}."
            )
        if not self._findings.tips:
            return " ".join([*parts, "No tip is shown to help here."])
        return " ".join([*parts, how_to_read(self._findings.tips, self._rules)])

    def _ending(self) -> list[str]:
        from cardsim.agents.tips.wording import last_rules, notes

        tips = self._findings.tips
        return [" ".join(last_rules(tips, self._rules)), *notes(tips, self._rules)]

    def _examples(self) -> list[Example]:
        measure, worths = self._findings.measure, []
        verb = "Worth" if measure.sign > 0 else "Saves"
        scale = wording.unit_of(measure, self._rules)
        for row in self._findings.worths.to_numpy():
            worth, low, high = (wording.amount(each, measure) for each in row)
            worths.append(f"{verb} {worth} {scale} ({low} to {high})")
        return list(map(Example, self.tips["sentence"], worths, self._findings.examples))

    def _method(self) -> list[str]:
        findings, rivals = self._findings, wording.rivals(self._rival, self._rules, self._players)
        games = counted(findings.games, unit(self._rules))
        notes = [
            "A tip's figure is the loss from leaving out that one alone, so some are large only "
            f"because of later tips. Each has a 95% interval, and is from {games} against "
            f"{rivals}, on deals that the search did not use."
        ]
        if len(findings.tips) < 2:
            notes.append("To look for further tips, allow more --tips or more --games.")
        return [*notes, *findings.warnings]

    def _comparison(self) -> dict[str, list[str]]:
        table = self.standings.replace({"agent": {"guide": "these tips"}})
        return wording.figures(table, ["agent"])

    def _parts(self) -> Iterator[Part]:
        title, tips, lines = self._title(), self._examples(), []
        for number, tip in enumerate(tips, 1):
            numbered = textwrap.fill(
                f"{number:2}. {tip.headline}", _WIDTH, subsequent_indent="    "
            )
            lines += [numbered, f"    {tip.figures}."]
        introduction = self._introduction()
        heading = f"{title}, against {self._rival} (seed {self.seed})"
        text = "\n\n".join([heading, textwrap.fill(introduction, _WIDTH), "\n".join(lines)])
        yield Part(text.strip(), drawn_list(title, tips, html.paragraphs([introduction])))
        yield from map(_paragraph, self._ending())
        yield sheet("", self._comparison())
        yield from map(_paragraph, self._method())

    def _page(self) -> str:
        from cardsim.results.page_parts import draw_picture, fill_page

        def small_chart(ax: "Axes") -> "Axes":
            ax.figure.figure.set_size_inches(5.2, 2.5)
            return self.plot(ax)

        return fill_page(
            "guide.html",
            title=self._title(),
            introduction=self._introduction(),
            tips=self._examples(),
            ending=self._ending(),
            chart=draw_picture(small_chart),
            comparison=self._comparison(),
            method=self._method(),
            command=self.command,
        )

    def _write(self, folder: Path) -> None:
        from cardsim.agents.tips.strategy import FILE_NAME, as_file

        heading = f"{self._title()}.\nMade by: {self.command}"
        text = as_file(self._findings.tips, self._rules, self._players, heading)
        write_whole(folder / FILE_NAME, text.encode())
        self._write_page(folder)
