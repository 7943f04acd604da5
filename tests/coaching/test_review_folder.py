"""A review is stored, resumed and opened as a run is."""

import itertools
import os
from pathlib import Path

import pandas as pd
import pytest

import cardsim
from cardsim.runs.storing import lifecycle
from tests.running import contents, scratch  # noqa: F401


@pytest.fixture(autouse=True)
def blank_page(monkeypatch):
    monkeypatch.setattr("cardsim.Review._page", lambda review: "")


def review(agent="greedy", **options):
    quick = {"against": "random", "reference": "heuristic", "games": 400, "seed": 1}
    return cardsim.review(agent, **quick | options)


def assert_same_review(one, other):
    assert one.to_dict() == other.to_dict() and str(one) == str(other)
    pd.testing.assert_frame_equal(one.decisions, other.decisions, check_exact=True)


def test_it_loads_whole_with_views_that_advice_can_take(cli):
    made = review(out="out", game="uno-official", players=3)
    loaded = cardsim.load("out")
    assert_same_review(loaded, made)
    views = [each.mistakes["view"][0] for each in (loaded, made)]
    assert cardsim.advise(views[0], simulations=50, seed=1).equals(
        cardsim.advise(views[1], simulations=50, seed=1)
    )
    assert cli("report", "out").out.strip() == str(made)
    first = loaded.decisions.iloc[0]
    assert first["move"] in cli("replay", "out", first["game"]).out


@pytest.mark.parametrize("writes", [2, 7, 12])
def test_a_stopped_one_goes_on_to_the_figures_of_an_unbroken_one(writes, monkeypatch):
    def stop_at_a_write(_, counter=itertools.count()):  # noqa: B008
        if next(counter) == writes:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(lifecycle, "CHECKPOINT_SECONDS", 0)
        patch.setattr(os, "fsync", stop_at_a_write)
        review(out="out")
    if writes > 2:
        stopped = cardsim.load("out")
        assert 0 < stopped.games < 400 and "not finished" in stopped.conclusion
    assert_same_review(review(out="out", seed=None), review())


def test_more_games_extend_it_and_the_same_call_plays_none(monkeypatch):
    review(out="out", games=100)
    assert_same_review(extended := review(out="out"), review())
    before = contents(Path("out"))
    monkeypatch.setattr("cardsim.runs.run.play_cell", None)
    assert_same_review(review(out="out"), extended)
    assert contents(Path("out")) == before


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"reference": "save-the-eight"}, "the reference was 'heuristic'"),
        ({"rollouts": 2}, "rollouts was 1"),
        ({"rank_by": "points"}, "rank_by was 'wins'"),
        ({"against": "greedy"}, "random was removed"),
    ],
)
def test_another_review_is_refused(change, words):
    review(out="out", games=20)
    before = contents(Path("out"))
    with pytest.raises(cardsim.CardsimError, match=f"holds another review: .*{words}"):
        review(out="out", **change)
    with pytest.raises(cardsim.CardsimError, match="holds a review"):
        cardsim.compare("greedy", "random", out="out")
    assert contents(Path("out")) == before


def test_so_is_a_reference_that_has_changed_unseen(write, monkeypatch):
    code = """
        import os
        from cardsim.compiled import lowest, pick, playable
        PICK = os.environ["PICK"] == "any"

        @cardsim.compiled_agent
        def model(view, rules):
            return pick(view, playable(view)) if PICK else lowest(playable(view))
    """
    monkeypatch.setenv("PICK", "any")
    review(reference=write("a.py", code), out="out", games=100)
    monkeypatch.setenv("PICK", "lowest")
    with pytest.raises(cardsim.CardsimError, match="other costs"):
        review(reference="a.py", out="out")


def test_damaged_mistakes_are_named():
    review(out="out")
    path = Path("out/mistakes.json")
    path.write_text(path.read_text().replace('"top": ', '"top": 9', 2).replace('9"', '"'))
    with pytest.raises(cardsim.CardsimError, match="damaged"):
        cardsim.load("out")
