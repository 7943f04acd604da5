"""A folder's sums are laid out by the lists in its manifest."""

import json
from pathlib import Path

import numpy as np
import pytest

import cardsim
from cardsim.runs.planning import builder
from cardsim.runs.planning.plan import Counts, counts_for
from tests.running import assert_same, scratch  # noqa: F401

SHORT_HANDS = {"max_turns": 12, "hands": 5}


def play(**options):
    table = {"game": "last-card", "rules": {"hands": 2, "max_turns": 40}, "players": 3}
    return cardsim.tournament(**table, **{"games": 300, "seed": 1} | options)


def test_the_order_of_the_lists_changes_no_figure(monkeypatch):
    def backwards(rules):
        return Counts(**{part: names[::-1] for part, names in counts_for(rules)})

    with monkeypatch.context() as patch:
        patch.setattr(builder, "counts_for", backwards)
        play(out="out", games=150)
    assert_same(play(out="out"), play())
    counts = json.loads(Path("out/manifest.json").read_text())["plan"]["cells"][0]["counts"]
    assert counts["group"][-2:] == ["wins_edge", "wins"]


def test_a_later_releases_count_is_passed_over_and_not_extended(monkeypatch):
    def with_more(rules):
        return Counts(
            **{part: (*names[:1], "new", *names[1:]) for part, names in counts_for(rules)}
        )

    with monkeypatch.context() as patch:
        patch.setattr(builder, "counts_for", with_more)
        play(out="out")
    assert_same(cardsim.load("out"), play())
    with pytest.raises(cardsim.CardsimError, match=r"it counts new.*Upgrade cardsim"):
        play(out="out", games=600)


@pytest.mark.parametrize(
    ("rules", "outcome"), [(SHORT_HANDS, "capped"), ({"hands": 3, "draw_limit": 0}, "blocked")]
)
def test_hands_that_nobody_won_are_counted_and_warned_of(rules, outcome):
    result = cardsim.compare("greedy", "random", rules=rules, games=40, seed=1)
    ends = [e.detail for n in range(40) for e in result.replay(n).history if e.kind == "end"]
    rate = np.mean(np.array(ends) == outcome)
    assert rate > 0.5 and result.to_dict()[f"{outcome}_hand_rate"] == pytest.approx(rate)
    assert f"{ends.count(outcome)} hands ({rate:.2%}) ended {outcome}" in result.conclusion
    assert f"{outcome.capitalize()} hands: {ends.count(outcome)}." in str(result)


def test_so_they_are_in_studies_reviews_and_advice():
    study = {
        "agents": ["greedy", "random"],
        "rules": {"hands": 5},
        "sweep": {"max_turns": [99, 12]},
    }
    result = cardsim.run(study, games=100, seed=1)
    assert "ended capped" in result.conclusion and "hands not won" in str(result)
    assert result.differences.set_index("measure").loc["capped_hand_rate", "low"] > 0.5
    with pytest.raises(cardsim.CardsimError, match="are capped"):
        cardsim.advise("9S JH 2H 3C 4C", "5H", rivals=5, scores=[0, 0], rules=SHORT_HANDS)
    quick = {"against": "random", "reference": "heuristic", "games": 100, "seed": 1}
    review = cardsim.review("greedy", rules={"hands": 2, "max_turns": 40}, **quick)
    assert "ended capped" in review.conclusion
