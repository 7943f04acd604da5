"""What `assess` gives back, in a table, in sentences and on a page."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from cardsim.results.base import Part, Played, as_csv, jsonable, sentences, sheet
from cardsim.rules.words import difference_in_words, unit
from cardsim.runs.storing.folder import CellRecord, RunFolder
from cardsim.support.files import read_json, write_whole
from cardsim.support.text import counted, listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FILE_NAME, FORMAT = "assessment.json", 1
COLUMNS = (
    "variant", "measure", "value", "low", "high", "change", "change_low", "change_high", "is_clear",
)  # fmt: skip


class Aspect(NamedTuple):
    """A measure of a game, in words."""

    meaning: str
    change: str
    """What a variant does, by a `{size}` and in one of the two `{way}`s."""
    ways: tuple[str, str] = ("more", "fewer")
    notable: float = 0
    """A change that players would notice. With 0 it is a tenth, and the measure is no share."""
    is_a_lead: bool = False

    def figure(self, value: float, signed: bool = False) -> str:
        sign, scale = "+" if signed or self.is_a_lead else "", 100 if self.notable else 1
        return f"{scale * value:{sign}z,.1f}" if math.isfinite(value) else "?"


ASPECTS = {
    "turns": Aspect(
        "The mean length, in turns.", "makes games {size} turns {way}", ("longer", "shorter")
    ),
    "unfinished": Aspect(
        "Games in 100 that nobody wins.", "leaves {size} {way} games in 100 without a winner",
        notable=0.02,
    ),
    "first_seat": Aspect(
        "Wins in 100 that the first mover gets beyond a fair share.",
        "gives the first player {size} {way} wins in 100", notable=0.02, is_a_lead=True,
    ),
    "skill": Aspect(
        "Wins in 100 that {agent} gets beyond a fair share, against random players.",
        "gives a good player {size} {way} wins in 100 against random ones",
        notable=0.02, is_a_lead=True,
    ),
    "depth": Aspect(
        "The same against players who only save their wilds: what is left to learn after that.",
        "gives a good player {size} {way} wins in 100 against those who only save wilds",
        notable=0.02, is_a_lead=True,
    ),
    "deal": Aspect(
        "How far the dealt cards decide the winner, from 0 for not at all to 100 for wholly.",
        "makes the dealt cards count for {size} points {way} on a scale of 100",
        ("more", "less"), 0.05,
    ),
    "choices": Aspect(
        "Turns in 100 in which the mover has a choice.",
        "gives a choice in {size} {way} turns in 100", notable=0.05,
    ),
    "comebacks": Aspect(
        "Won games in 100 that are lost by the first player to get down to one card.",
        "brings {size} {way} comebacks in 100 games", notable=0.04,
    ),
    "drinks": Aspect("Drinks for each player.", "gives each player {size} {way} drinks"),
    "shots": Aspect("Shots for each player.", "gives each player {size} {way} shots"),
}  # fmt: skip
_MOST_IN_A_SENTENCE = 3
_WORTH_A_MENTION = 0.3
"""Of a notable change. A variant's largest is told however small it is."""
_ON_MARGINS = (
    "Wins in 100, and the dealt cards' part, count only games that somebody won. "
    "Each +/- gives the widest of a measure's 95% intervals."
)


class Assessment(Played):
    """The measures of a game and of its variants."""

    _is_by_cell = True

    def __init__(
        self, records: Sequence[CellRecord], table: pd.DataFrame, is_beside_presets: bool
    ) -> None:
        super().__init__(records)
        self.table = table
        """A row for each variant and measure. `is_clear` allows for the number of changes."""
        self._is_beside_presets, self._cell = is_beside_presets, records[0].cell
        self._rules = {str(each.cell.coordinates["variant"]): each.cell.rules for each in records}
        self._baseline = next(iter(self._rules))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Chart every measure of every variant, coloured by its change from the baseline."""
        from cardsim import charts

        rows = self._rows()
        shades, texts = (
            rows.pivot(index="variant", columns="measure", values=column).reindex(
                index=list(self._rules), columns=rows["measure"].unique()
            )
            for column in ("effect", "figure")
        )
        if len(shades) < len(shades.columns):  # Fewer columns leave room for larger figures.
            shades, texts = shades.T, texts.T
        label = f"Blue is clearly more than in {charts.shorten(self._baseline)}, and orange less"
        return charts.matrix(shades.clip(-3, 3), label, centre=0, reach=3, texts=texts, ax=ax)

    def _rows(self) -> pd.DataFrame:
        """The table with each `figure` in words, and each clear `effect` in notable changes."""
        table = self.table
        notable = table["measure"].map(lambda name: ASPECTS[name].notable)
        tenth = (table["value"] - table["change"]).abs().clip(lower=3) / 10
        notable = notable.where(notable > 0, tenth)
        pairs = zip(table["measure"], table["value"], strict=True)
        return table.assign(
            figure=[ASPECTS[name].figure(value) for name, value in pairs],
            effect=(table["change"] / notable).where(table["is_clear"], 0),
            is_slight=table[["change_low", "change_high"]].abs().max(axis=1) < notable,
        )

    def _sentences(self) -> list[str]:
        if self._is_beside_presets:
            return list(self._description())
        rows = self._rows().query("variant != @self._baseline")
        rows = rows.sort_values("effect", key=abs, ascending=False, kind="stable")
        found = [_verdict(str(name), part) for name, part in rows.groupby("variant", sort=False)]
        matches = [name for name, rules in self._rules.items() if rules.is_match]
        if 0 < len(matches) < len(self._rules):
            found.append(
                f"For {listing(matches)} the figures are those of a whole match, and for the "
                "others those of a single game."
            )
        return found

    def _description(self) -> Iterator[str]:
        rows = self.table.set_index(["variant", "measure"])
        own, presets = rows.loc[self._baseline], self.table.query("variant != @self._baseline")

        def rank(measure: str, more: str, less: str) -> str:
            """Against those presets from which it clearly differs."""
            others = presets[presets["measure"] == measure]
            changes = others["change"][others["is_clear"]]
            below, above = int((changes < 0).sum()), int((changes > 0).sum())
            word, count = (more, below) if below >= above else (less, above)
            which = "all" if count == len(others) else f"{count} of the"
            return f" That is {word} than in {which} {len(others)} other games." if count else ""

        def figure(measure: str, digits: int = 0) -> str:
            return f"{100 * abs(own['value'][measure]):.{digits}f}"

        turns, noun = own["value"]["turns"], unit(self._cell.rules)
        length = f"A {noun} of {self._baseline} takes {counted(round(turns), 'turn')}."
        yield length + rank("turns", "longer", "shorter")
        if own["value"]["unfinished"] >= 0.001:
            yield f"In 100 games, {figure('unfinished', 1)} end with no winner."
        if own["low"]["skill"] > 0:
            yield (
                f"Against random players, {self._cell.entrants[0].agent} wins {figure('skill')} "
                f"more games in 100 than its fair share.{rank('skill', 'more', 'fewer')}"
            )
        if own["low"]["first_seat"] > 0 or own["high"]["first_seat"] < 0:
            deed = "gains" if own["value"]["first_seat"] > 0 else "costs"
            yield f"Going first {deed} {figure('first_seat', 1)} wins in 100."
        if own["low"]["deal"] > 0:
            yield (
                f"On a scale from 0 to 100, the dealt cards decide {figure('deal')}."
                f"{rank('deal', 'more', 'less')}"
            )

    def _heading(self) -> str:
        cell, games = self._cell, counted(self._records[0].games, unit(self._cell.rules))
        seats = "both seats" if cell.players == 2 else f"all {cell.players} seats"
        return f"{cell.entrants[0].agent} in {seats}, {games} for each figure, seed {self.seed}"

    def _figures(self) -> dict[str, list[str]]:
        """A row for each variant. Clear changes follow their figures, in brackets."""
        rows = self._rows()
        shown = dict.fromkeys(rows["measure"], None)
        cells = {}
        for row in rows.to_dict("records"):
            change = f" ({ASPECTS[row['measure']].figure(row['change'], signed=True)})"
            is_given = row["is_clear"] and not self._is_beside_presets
            cells[row["variant"], row["measure"]] = row["figure"] + change * is_given
        return {"game": list(self._rules)} | {
            measure: [cells.get((name, measure), "") for name in self._rules] for measure in shown
        }

    def _margins(self) -> dict[str, str]:
        """Each measure's meaning, with the widest of its intervals."""
        agent, table, found = self._cell.entrants[0].agent, self.table, {}
        for name, part in table.groupby("measure", sort=False):
            aspect = ASPECTS[str(name)]._replace(is_a_lead=False)
            reach = max((part["high"] - part["low"]).max() / 2, 0.001 if aspect.notable else 0.1)
            found[str(name)] = f"{aspect.meaning.format(agent=agent)} (+/- {aspect.figure(reach)})"
        return found

    def _note(self) -> str:
        note = f"Changes from {self._baseline} stand in brackets, where they are clear."
        return "" if self._is_beside_presets else note

    def _parts(self) -> Iterator[Part]:
        yield sentences(self._sentences())
        figures = self._figures()
        if not self._is_beside_presets:  # A few wide columns read better the other way round.
            names = figures.pop("game")
            by_variant = zip(names, zip(*figures.values(), strict=True), strict=True)
            figures = {"": list(figures)} | {name: list(cells) for name, cells in by_variant}
        yield sheet(self._heading(), figures, 1)
        meanings = (f"{measure}: {text}" for measure, text in self._margins().items())
        yield sentences([self._note(), _ON_MARGINS, *meanings])

    def _summary(self) -> dict[str, Any]:
        return {
            "baseline": self._baseline,
            "players": self._cell.players,
            "agent": self._cell.entrants[0].agent,
            "seed": self.seed,
            "games": self.games,
            "conclusion": self.conclusion,
            "table": self.table,
            "command": self.command,
        }

    def _page(self) -> str:
        from cardsim.results.page import page_of
        from cardsim.results.page_parts import Section, draw_picture

        base, *variants = self._rules.items()
        changes = {name: difference_in_words(base[1], rules) for name, rules in variants}
        sections = [
            Section("At a glance", pictures=[draw_picture(self.plot)]),
            Section("The figures", self._note(), table=self._figures()),
            Section("The measures", _ON_MARGINS, terms=self._margins()),
            Section("The variants", terms=None if self._is_beside_presets else changes),
        ]
        others = "beside other games" if self._is_beside_presets else "and its variants"
        title = f"{self._baseline} {others}"
        page = page_of(self._records, title, self._heading(), self._sentences(), sections)
        rules_title = f"Rules of {self._baseline}"
        return replace(page, method=_METHOD, rules_title=rules_title, folds=True).html()

    def _write_summaries(self, folder: Path) -> None:
        stored = {
            "format": FORMAT,
            "games": self.games,
            "is_beside_presets": self._is_beside_presets,
        }
        text = json.dumps(stored | {"table": jsonable(self.table)}, indent=1)
        write_whole(folder / FILE_NAME, text.encode())
        write_whole(folder / "assessment.csv", as_csv(self.table))
        self._write_page(folder)


_METHOD = (
    "All variants were played on deals from one seed, and intervals are 95% ones. A change is "
    "called clear only after allowing for the number of changes that were looked at.",
    "For skill and depth the agent sat against a table of its rival, in every rotation of the "
    "seats. For the other measures it sat in every seat. For deal, each deal was played twice from "
    "the same hands and starter, with all later chance drawn anew.",
)


def _verdict(name: str, rows: pd.DataFrame) -> str:
    """A variant's largest clear changes, from its rows in that order."""
    deeds: list[str] = []
    clear = rows[rows["is_clear"]]
    # Skill and depth say much the same, unless they go opposite ways.
    kinds = clear["measure"].replace("depth", "skill") + (clear["change"] > 0).astype(str)
    for row in clear[~kinds.duplicated()].head(_MOST_IN_A_SENTENCE).to_dict("records"):
        if deeds and abs(row["effect"]) < _WORTH_A_MENTION:
            break
        aspect = ASPECTS[row["measure"]]._replace(is_a_lead=False)
        size, way = aspect.figure(abs(row["change"])), aspect.ways[row["change"] < 0]
        deeds.append(aspect.change.format(size=size, way=way))
    if not deeds:
        return f"{name} makes no clear difference in these games."
    skill = rows[rows["measure"] == "skill"].iloc[0]
    further = f" It also {listing(deeds[1:])}." if len(deeds) > 1 else ""
    if skill["is_slight"] and not skill["is_clear"] and skill["low"] > 0:
        further += " It leaves skill about the same."
    return f"{name} {deeds[0]}.{further}"


def stored_assessment(records: Sequence[CellRecord], folder: RunFolder) -> Assessment:
    data = read_json(folder.path / FILE_NAME, "an assessment", FORMAT, 1 << 24)
    try:
        table = pd.DataFrame(data["table"])[list(COLUMNS)]
        table = table.astype(dict.fromkeys(COLUMNS[2:-1], float) | {"is_clear": bool})
        is_known = table["measure"].isin(ASPECTS).all()
        if is_known and data["games"] == sum(record.games for record in records):
            return Assessment(records, table, bool(data["is_beside_presets"]))
    except (KeyError, TypeError, ValueError):
        pass
    raise folder.damaged(f"{FILE_NAME} is not that of its games")
