"""A cell's tally as tidy tables."""

from typing import Any

import numpy as np
import pandas as pd

from cardsim.results.columns import Columns, Table, from_rows, take
from cardsim.rules.measures import CAUSES, COUNTERS, IN_DETAIL, OUTCOMES, PLACE, Measure
from cardsim.runs.planning.plan import CAME_LAST, IN_FINISHED_GAMES, MAX_ROUND_ROBIN
from cardsim.runs.storing.folder import CellRecord
from cardsim.runs.sums import estimates
from cardsim.runs.sums.tally import MILESTONES, NOTABLE, Array, bin_values
from cardsim.stats import intervals, ratings
from cardsim.stats.intervals import ALPHA, X, Y

DIFFERENCE = ("difference", "difference_low", "difference_high")


def _levels(record: CellRecord, sums: Array, groups: Array, critical: Any) -> Columns:
    columns = {"played": sums[Y, groups].astype(np.int64)}
    for measure in record.cell.measures:
        estimate = estimates.level(record.layout, sums, groups, measure, critical)
        columns |= dict(zip(measure.columns, estimate, strict=True))
    return columns


def _groups(record: CellRecord, groups: Array, measure: Measure) -> Columns:
    """The figures of entrants or seats, and how each stands to its fair share of a measure."""
    layout, tally = record.layout, record.tally
    table = _levels(record, tally.sums, groups, record.multiplier)
    test = (layout, tally.sums, groups, measure, record.multiplier)
    edge = estimates.edge(*test)
    table["fair_share"] = table[measure.columns[0]] - edge.value
    table["edge"], table["edge_low"], table["edge_high"] = edge
    table["verdict"] = estimates.verdicts(*test, record.alpha)
    if PLACE in layout.cell.measures:
        table["last_rate"] = intervals.ratio(tally.sums[:, groups + layout.group[CAME_LAST]])
    return table


@Table
def entrants(record: CellRecord) -> Columns:
    """Every entrant in its given order, the panel too."""
    layout, tally = record.layout, record.tally
    table = {"agent": np.array(layout.cell.names, object)} | _groups(
        record, layout.entrant_groups, record.plan.measure
    )
    if IN_DETAIL in layout.cell.measures:
        values = bin_values(tally.results.shape[-1])
        table[f"median_{IN_DETAIL.name}"] = np.array(
            [
                intervals.median_of_counts(values, c)
                for c in tally.results[:, layout.histograms[IN_DETAIL.name]]
            ]
        )
        finished = tally.sums[:, layout.entrant_groups + layout.group[IN_FINISHED_GAMES]]
        table[f"mean_{IN_DETAIL.name}_finished"] = intervals.ratio(finished)
    return table


@Table
def contenders(record: CellRecord) -> Columns:
    """The entrants that the run is about, in their given order."""
    return take(entrants.columns(record), slice(record.cell.contenders))


@Table
def standings(record: CellRecord) -> Columns:
    """The contenders, best first. Equal means share the better rank. A lone rival is shown too."""
    measure = record.plan.measure
    table = (entrants if record.cell.is_duel else contenders).columns(record)
    behind = -measure.sign * table[measure.columns[0]]
    order = np.argsort(behind, kind="stable")
    return take(table, order) | {"rank": 1 + np.searchsorted(behind[order], behind[order])}


def in_order_of(record: CellRecord, measure: Measure) -> list[str]:
    """The names in the standings, from the best by any measure."""
    table = (entrants if record.cell.is_duel else contenders).columns(record)
    return list(
        table["agent"][np.argsort(-measure.sign * table[measure.columns[0]], kind="stable")]
    )


def gaps_to_the_first(record: CellRecord, measure: Measure) -> intervals.Estimate:
    """The mean of each later agent in that order less that of the first, deal by deal."""
    index_of = {name: index for index, name in enumerate(record.cell.names)}
    groups = record.layout.entrant_groups[[index_of[n] for n in in_order_of(record, measure)]]
    folds = record.tally.folds[..., groups + record.layout.mean(measure)]
    return intervals.paired_difference(
        folds[..., 1:], folds[..., :1], record.tally.deals, critical=record.multiplier
    )


def level_with_the_first(record: CellRecord, measure: Measure) -> list[str]:
    """The agents that the first is not shown to be ahead of.

    It must be ahead of every one of them to lead, so their number needs no correction.
    """
    sides = estimates.side_of(gaps_to_the_first(record, measure)) * measure.sign
    first, *later = in_order_of(record, measure)
    level = (name for name, side in zip(later, sides, strict=True) if side >= 0)
    return [name for name in level if name != partner_in(record, first, measure)]


def partner_in(record: CellRecord, name: str, measure: Measure) -> str | None:
    """With `partners` in fixed seats, the entrant that shares this one's wins and points."""
    cell = record.cell
    if cell.mode != "simulate" or not cell.rules.partners or measure.is_counter:
        return None
    return cell.names[cell.names.index(name) - cell.players // 2]


@Table
def paired_differences(record: CellRecord) -> Columns:
    """Each contender's mean less that of each later one. Of a very large field, the best."""
    layout, tally, measure = record.layout, record.tally, record.plan.measure
    names = np.array(layout.cell.names, object)
    positions = np.flatnonzero(np.isin(names, standings(record)["agent"][:MAX_ROUND_ROBIN]))
    first, second = positions[np.array(np.triu_indices(len(positions), 1))]
    if layout.difference_group:
        gap = strict = estimates.difference(layout, tally.sums, measure, record.multiplier)
    else:
        folds = tally.folds[..., layout.entrant_groups + layout.mean(measure)]
        gap, strict = (
            intervals.paired_difference(
                folds[..., first], folds[..., second], tally.deals, alpha, record.multiplier
            )
            for alpha in (ALPHA, record.alpha / max(len(first), 1))
        )
    return (
        {"agent": names[first], "other": names[second]}
        | dict(zip(DIFFERENCE, gap, strict=True))
        | {"verdict": estimates.in_a_word(estimates.side_of(strict) * measure.sign)}
    )


@Table
def seats(record: CellRecord) -> Columns:
    cell, numbers = record.cell, {"seat": np.arange(record.cell.players)}
    if cell.mode == "simulate":
        agents = np.array([entrant.agent for entrant in cell.entrants], object)
        return numbers | entrants.columns(record) | {"agent": agents}
    return numbers | _groups(record, record.layout.seat_groups, record.plan.measure)


@Table
def pairs(record: CellRecord) -> Columns:
    layout = record.layout
    sums, names = record.tally.sums[:, layout.first_pair :], np.array(layout.cell.names, object)
    critical = record.multiplier
    share, low, high = intervals.rate_interval(sums, critical)
    p_values = intervals.p_value(sums, 0.5)
    if critical is not None:
        p_values = intervals.always_valid_p_value(p_values, record.tally.deals)
    adjusted = ratings.holm(p_values)
    side = np.where(
        (adjusted < record.alpha) & ((low > 0.5) | (high < 0.5)), np.sign(share - 0.5), 0
    )
    return {
        "agent": names[layout.pairs[:, 0]],
        "rival": names[layout.pairs[:, 1]],
        "wins": sums[X].astype(np.int64),
        "losses": (sums[Y] - sums[X]).astype(np.int64),
        "share": share,
        "low": low,
        "high": high,
        "p_adjusted": adjusted,
        "verdict": estimates.in_a_word(side.astype(int)),
    }


def head_to_head(record: CellRecord) -> pd.DataFrame:
    cell, (first, second) = record.cell, record.layout.pairs.T
    shares = np.full((len(cell.entrants),) * 2, np.nan)
    shares[first, second] = intervals.ratio(record.tally.sums[:, record.layout.first_pair :])
    shares[second, first] = 1 - shares[first, second]
    order = list(standings(record)["agent"])
    rivals = cell.names[cell.contenders :] if cell.panel and not cell.is_duel else order
    matrix = pd.DataFrame(shares, pd.Index(cell.names, name="agent"), cell.names)
    return matrix.loc[order, rivals]


@Table
def elo(record: CellRecord) -> Columns:
    layout = record.layout
    folds, names = record.tally.folds[:, :, layout.first_pair :], layout.cell.names
    rating, low, high = ratings.bradley_terry(layout.pairs, folds, len(names), record.multiplier)
    if record.multiplier is not None and len(names) == 2:  # Their ratings follow from one share.
        share = pairs(record).iloc[0]
        low, high = ratings.range_for_two(
            share["low"], share["high"], share["wins"] + share["losses"]
        )
    table = {"agent": np.array(names, object), "rating": rating, "low": low, "high": high}
    return take(table, np.argsort(-rating, kind="stable"))


def cycles(record: CellRecord) -> list[list[str]]:
    names, verdicts = record.cell.names, pairs(record)["verdict"].to_numpy()
    first, second = record.layout.pairs.T
    beats = np.zeros((len(names),) * 2, bool)
    beats[first, second], beats[second, first] = verdicts == "better", verdicts == "worse"
    return [[names[index] for index in cycle] for cycle in ratings.cycles(beats)]


def outcomes(record: CellRecord) -> dict[str, int]:
    return dict(zip(OUTCOMES, record.tally.lengths.sum(axis=1).tolist(), strict=True))


def unfinished_hands(record: CellRecord) -> dict[str, int] | None:
    """How many hands were "played", "blocked" and "capped", if that was counted."""
    table, totals = record.layout.table, record.tally.sums[X]
    if "capped_hands" not in table or "blocked_hands" not in table:
        return None
    names = {"played": "hands", "blocked": "blocked_hands", "capped": "capped_hands"}
    return {key: int(totals[table[name]]) for key, name in names.items()}


def cut_short(record: CellRecord) -> dict[str, int]:
    """With `play_on`, how many games were "blocked" and "capped" after somebody had gone out."""
    endings, without_winner = unfinished_hands(record), outcomes(record)
    if not (record.cell.rules.play_on and endings):
        return {}
    return {key: endings[key] - without_winner[key] for key in ("blocked", "capped")}


def overall(record: CellRecord) -> pd.DataFrame:
    return of_the_whole(record).set_index("measure")


def count_of(record: CellRecord, name: str) -> str:
    """The count behind a figure. With `play_on`, a game that was won may still be cut short."""
    is_an_ending = record.cell.rules.play_on and name in ("blocked", "capped")
    return f"{name}_hands" if is_an_ending else name


@Table
def of_the_whole(record: CellRecord) -> Columns:
    """The figures of the table as a whole."""
    layout, tally, critical = record.layout, record.tally, record.multiplier

    def mean(name: str) -> list[float]:
        value, low, high = intervals.mean_interval(tally.sums[:, layout.table[name]], critical)
        return [float(value), float(np.maximum(low, 0)), float(high)]

    def rate(name: str) -> list[float]:
        if name not in layout.table:  # The folder is older than this count.
            return [np.nan] * 3
        sums = tally.sums[:, layout.table[name]]
        return [float(end) for end in intervals.rate_interval(sums, critical)]

    def median(counts: Array) -> list[float]:
        return [intervals.median_of_counts(bin_values(len(counts)), counts), np.nan, np.nan]

    rows = {
        "mean_turns": mean("turns"),
        "mean_turns_finished": mean("finished_turns"),
        "median_turns": median(tally.lengths.sum(axis=0)),
        "blocked_rate": rate(count_of(record, "blocked")),
        "capped_rate": rate(count_of(record, "capped")),
    }
    if record.cell.rules.is_match:
        rows["mean_hands"] = mean("hands")
    if IN_DETAIL in record.cell.measures:
        finished = tally.sums[:, layout.seat_groups + layout.group[IN_FINISHED_GAMES]].sum(axis=1)
        per_seat = f"{IN_DETAIL.name}_per_seat"
        rows[per_seat] = mean(IN_DETAIL.name)
        rows[f"{per_seat}_finished"] = [float(intervals.ratio(finished)), np.nan, np.nan]
        rows[f"median_{IN_DETAIL.name}"] = median(
            tally.results[:, layout.histograms[IN_DETAIL.name]].sum(axis=0)
        )
        rows |= {f"{measure.name}_per_seat": mean(measure.name) for measure in COUNTERS}
    if record.cell.rules.is_match:
        rows["blocked_hand_rate"] = rate("blocked_hands")
        rows["capped_hand_rate"] = rate("capped_hands")
    listed = ((name, *row) for name, row in rows.items())
    return from_rows(("measure", "value", "low", "high"), listed, labels=1)


@Table
def length_counts(record: CellRecord) -> Columns:
    counts = record.tally.lengths
    outcome, bins = np.nonzero(counts)
    turns = bin_values(counts.shape[-1])[bins]
    names = np.array(OUTCOMES, object)[outcome]
    return {"outcome": names, "turns": turns, "games": counts[outcome, bins]}


@Table
def distributions(record: CellRecord) -> Columns:
    names = [measure.name for measure in record.cell.measures if not measure.is_rate]
    counts = record.tally.results[:, [record.layout.histograms[name] for name in names]]
    entrant, measure, bins = where = np.nonzero(counts)
    return {
        "agent": np.array(record.cell.names, object)[entrant],
        "measure": np.array(names, object)[measure],
        "value": bin_values(counts.shape[-1])[bins],
        "games": counts[where],
    }


@Table
def by_cause(record: CellRecord) -> Columns:
    names, totals = record.cell.names, record.tally.causes
    played = record.tally.sums[Y, record.layout.entrant_groups]
    means = totals / np.where(played, played, np.nan)[:, None]
    return {
        "agent": np.array(names, object).repeat(len(CAUSES)),
        "cause": np.array(CAUSES * len(names), object),
        IN_DETAIL.name: totals.ravel(),
        "mean": means.ravel(),
    }


@Table
def running(record: CellRecord) -> Columns:
    layout, tally = record.layout, record.tally
    steps = dict(zip(MILESTONES, tally.running, strict=False)) | {tally.deals: tally.sums}
    names, groups = layout.cell.names, layout.entrant_groups
    deals, whole = np.repeat(list(steps), len(names)), layout.first_pair
    sums = np.concatenate([each[:, :whole] for each in steps.values()], axis=1)
    positions = (whole * np.arange(len(steps))[:, None] + groups).ravel()
    critical = np.array([estimates.multiplier(record.plan, each) or 0 for each in deals])
    labels = {"games": deals * layout.games_a_deal, "agent": np.array(names * len(steps), object)}
    return labels | _levels(record, sums, positions, critical)


def notable(record: CellRecord) -> dict[str, int]:
    games = record.tally.notable[:, 1].tolist()
    return {kind: game for kind, game in zip(NOTABLE, games, strict=True) if game >= 0}


def never_differed(record: CellRecord) -> bool:
    """Whether, on every deal, every entrant got exactly its share of every measure."""
    layout, measures = record.layout, [each for each in record.cell.measures if each.sign]
    edges = [layout.entrant_groups + layout.edge(measure) for measure in measures]
    return not record.tally.sums[intervals.XX, np.concatenate(edges)].any()


def always_alike(record: CellRecord) -> bool:
    """Whether two agents that were compared against a third got the same from every deal."""
    group, width = record.layout.difference_group, record.layout.width
    return group is not None and not record.tally.sums[intervals.XX, group : group + width].any()
