"""`guide`, and the tips that a review suggests."""

import json
from pathlib import Path

import pytest

import cardsim
from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.tip import Tip, read_tip
from cardsim.agents.tips.trial import traced_decisions
from cardsim.agents.tips.wording import sentence
from cardsim.coaching.reasons import _speaks_for, by_the_guide, reason_for
from cardsim.coaching.rollouts import MovePlan
from cardsim.games.context import GameContext
from cardsim.games.view import view_of_record
from cardsim.support.files import toml_in

SMALL = {"games": 8000, "tips": 3, "seed": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("guides") / "eights"


@pytest.fixture(scope="module")
def guide(folder):
    return cardsim.guide(out=folder, **SMALL)


def as_file(path, tips):
    path.write_text(f"tips = [{', '.join(tips)}]")
    return path


def within_chance(measured, row):
    """Two independent figures of one thing, each with about this interval, differ by less."""
    return abs(measured - (row["low"] + row["high"]) / 2) < 1.3 * (row["high"] - row["low"])


def test_its_figures_come_true_on_other_deals(guide, folder, tmp_path):
    again = {"games": 40_000, "seed": 77}
    assert guide.agent.name == "eights" and 2 <= len(guide.tips) <= 3 and guide.low > 0.58
    rate = cardsim.compare(folder / "strategy.toml", "save-the-eight", **again).win_rate
    assert within_chance(rate, guide.standings.iloc[0])
    for n, row in guide.tips.iterrows():
        shorter = as_file(tmp_path / "shorter.toml", guide.tips["tip"].drop(n))
        loss = cardsim.compare(guide.agent, shorter, against="save-the-eight", **again).difference
        assert row["low"] > 0 and row["worth"] >= 0.003 and within_chance(loss, row)


def test_one_seed_gives_one_guide(guide, cli):
    printed = json.loads(cli(*guide.command.split()[1:], "--workers", 1, "--json").out)
    assert printed == guide.to_dict()
    assert (printed["win_rate"], printed["low"]) == (guide.win_rate, guide.low)


def test_each_example_shows_its_tip_deciding(guide, folder):
    page = (folder / "report.html").read_text("utf-8")
    assert page.count('class="position"') == len(guide.tips) == page.count(">yes<")
    for example in guide._findings.examples:
        moves = {*map(str, example.hand), *example.rules.suits}
        assert {mark.move for mark in example.marks} <= moves
    assert guide._repr_html_() and len(guide.plot().lines) == 3


def test_a_folder_with_a_guide_is_not_overwritten(guide, folder):
    with pytest.raises(cardsim.CardsimError, match="new or empty folder"):
        cardsim.guide(out=folder, **SMALL)


def test_without_counting_no_tip_needs_the_discards():
    tips = cardsim.guide(counting=False, **SMALL).tips["tip"]
    traits = [read_tip(toml_in(f"tip = {tip}", "")["tip"]).trait for tip in tips]
    assert len(traits) > 1 and not any(trait.needs_counting for trait in traits)


def test_under_penalties_it_sheds_dear_cards():
    table = {"rules": {"scoring": "penalty"}, "players": 4, "rank_by": "points"}
    guide = cardsim.guide("uno-official", **table, **SMALL)
    means = guide.standings.set_index("agent")["mean_points"]
    hoarding = cardsim.compare(
        "save-the-eight", "save-the-eight", game="uno-official", seed=1, **table
    )
    assert means["guide"] < 0.85 * hoarding.standings["mean_points"][0]
    told = " ".join(str(guide).split())
    assert "is charged for the cards that they still hold" in told and "scoring=" not in told
    assert "The aim is the lowest mean points." in told and "Saves " in told


def test_where_nothing_helps_it_says_so():
    guide = cardsim.guide(rules={"hand_size": 1, "draw_limit": 0}, games=200, tips=2, seed=1)
    assert guide.tips.empty and "No tip is shown to help" in str(guide)


def test_a_rival_in_python_will_do():
    hoarder = Path(__file__).parents[2] / "agents" / "hoarder.py"
    assert cardsim.guide(against=hoarder, games=600, tips=1, seed=1, workers=1).win_rate > 0.45


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tips": 0}, "from 1 to 20"),
        ({"against": "search"}, "too slow"),
        ({"rank_by": "place"}, "play_on"),
    ],
)
def test_what_cannot_be_guided_is_refused(options, message):
    with pytest.raises(cardsim.CardsimError, match=message):
        cardsim.guide(**options)


@pytest.mark.parametrize("game", ["crazy-eights", "last-card", "uno-official"])
def test_the_first_suggestion_comes_true(game, tmp_path):
    review = cardsim.review("save-the-eight", game=game, games=3000, seed=1)
    first = review.suggestions.iloc[0]
    assert str(review).startswith(f"What to change:\n1. {first['sentence']}")
    file = as_file(tmp_path / "mine.toml", ['{ least = "wild" }', first["tip"]])
    assert cardsim.compare(file, "save-the-eight", game=game, games=100_000, seed=2).low > 0.52


def test_a_planted_fault_is_the_only_suggestion_and_explains_the_gap(tmp_path):
    spender = as_file(tmp_path / "spender.toml", ['{ most = "wild" }'])
    rivals = {"against": "save-the-eight", "reference": "save-the-eight"}
    review = cardsim.review(spender, seed=1, **rivals)
    assert list(review.suggestions["tip"]) == ['{ least = "wild" }']
    assert review.suggestions["cost"][0] == pytest.approx(review.gap)
    assert cardsim.review("save-the-eight", games=500, seed=1, **rivals).suggestions.empty


def test_a_costly_habit_is_not_crowded_out_by_tips_that_are_alike():
    @cardsim.agent
    def switcher(view):
        changes = [card for card in view.playable if card.is_wild or card.suit != view.suit]
        return view.rng.choice(changes or view.playable)

    review = cardsim.review(switcher, against="save-the-eight", reference="save-the-eight", seed=1)
    assert '{ least = "wild" }' in list(review.suggestions["tip"])


def test_decisions_have_the_hand_and_the_traits_that_the_agent_saw():
    seen = []

    @cardsim.agent
    def recorder(view):
        move = view.rng.choice(view.playable)
        seen.append((" ".join(map(str, view.hand)), *view.traits(move).values()))
        return move

    review = cardsim.review(recorder, game="uno", games=30, seed=1, workers=1)
    rows = review.decisions.query("decision == 'play'")
    columns = ["hand", *(name for name in rows if name.startswith("move_"))]
    logged = list(rows[columns].itertuples(index=False, name=None))
    assert len(logged) > 100 and set(logged) <= set(seen)  # It also saw its trial games.
    by_wild = review.costs("reference_wild")
    assert by_wild["cost"].sum() == pytest.approx(review.gap)


def test_a_review_that_would_not_fit_is_refused_early(monkeypatch):
    for module in ("support.memory", "coaching.review.review"):
        monkeypatch.setattr(f"cardsim.{module}.usable_bytes", lambda: 10**10)
    with pytest.raises(
        cardsim.CardsimError, match=r"1,000,000 matches would take .* Lower --games"
    ):
        cardsim.review("random", game="uno", rules={"target": 500}, games=10**6, workers=1)


def test_a_strategy_is_told_where_a_tip_goes_and_gains_by_it(tmp_path):
    tips = ['{ least = "wild" }', '{ least = "next_chances" }']
    before = as_file(tmp_path / "before.toml", tips)
    first = cardsim.review(before, seed=1).suggestions.iloc[0]
    tips.insert(first["place"] - 1, first["tip"])
    after = as_file(tmp_path / "after.toml", tips)
    assert (
        cardsim.compare(after, before, against="learned", games=30_000, seed=2).verdict == "better"
    )


def tips_of(guide):
    return [read_tip(toml_in(f"tip = {tip}", "")["tip"]) for tip in guide.tips["tip"]]


def test_a_sheet_covers_the_decisions_of_its_game_and_no_others(guide):
    rules = {"stacking": True, "jump_in": True, "lay_several": True}
    party = cardsim.guide("uno-official", rules=rules, players=3, games=1500, tips=2, seed=1)
    told, plain = " ".join(str(party).split()), " ".join(str(guide).split())
    for words in ("Always answer a penalty", "Always jump in", "lay further cards", "hallenge"):
        assert words in told and words not in plain
    assert "lay any of them" in plain and "suit" not in told and "colour" not in plain
    for each in (guide, party):
        assert len({tip.name for tip in tips_of(each)}) == len(each.tips)


def test_an_example_is_what_the_whole_list_plays_and_shows_the_discards(guide):
    for tip, example in zip(tips_of(guide), guide._findings.examples, strict=True):
        assert tip.trait.needs_counting <= ("Under the top card" in example.notes[0])
    context, rival = GameContext(guide._rules, 2), cardsim.load_agent("random")
    records, traces = traced_decisions(guide.agent, rival, context, seed=1)
    for record, allowed in zip(records[:300], traces[:, -1].tolist(), strict=False):
        view = view_of_record(context, record)
        assert allowed >> view._option(guide.agent(view)) & 1


def test_a_tip_may_be_for_one_decision(tmp_path):
    def moves(tip):
        agent = cardsim.load_agent(as_file(tmp_path / f"{len(tip)}.toml", [tip]))
        game = cardsim.Game.from_position(["8S 5C 9H KH 2D 3D 4D", "2C 7D"], top="5H")
        card = cardsim.Game.from_position(["5C 9H KH", "2C 7D"], top="5H").view()
        game.step("8S")
        return str(agent(card)), agent(game.view())

    assert moves('{ least = "suit_kept" }') == ("5C", "spades")
    assert moves('{ least = "suit_kept", decision = "play" }') == ("5C", "diamonds")
    assert moves('{ least = "suit_kept", Decision = "Name Suit" }')[1] == "spades"
    with pytest.raises(cardsim.CardsimError, match="name_suit"):
        moves('{ least = "suit_kept", decision = "suit" }')


@pytest.mark.parametrize(
    ("game", "tip", "words"),
    [
        ("uno-official", Tip("most", "draws"), "Lay a Draw 2 or Wild Draw 4, to make"),
        ("mau-mau", Tip("least", "draws"), "Save your 7s."),
        ("crazy-eights", Tip("most", "suit_kept", decision="name_suit"), "After an 8, name your"),
        ("uno", Tip("most", "suit_kept", decision="play"), "Lay a card of your longest colour."),
    ],
)
def test_tips_speak_of_the_games_own_cards(game, tip, words):
    assert sentence(tip, cardsim.load_rules(game)).startswith(words)


def test_a_suggestions_gain_is_what_it_brings(tmp_path):
    first = cardsim.review("save-the-eight", games=4000, seed=1).suggestions.iloc[0]
    file = as_file(tmp_path / "mine.toml", ['{ least = "wild" }', first["tip"]])
    rate = cardsim.compare(file, "save-the-eight", games=100_000, seed=3).win_rate
    assert within_chance(rate - 0.5, {"low": first["gain_low"], "high": first["gain_high"]})


def test_a_better_move_is_given_its_reason():
    game = cardsim.Game.from_position(["9H 5C 9C KH KS", "2S 3S"], top="4H", stock="AD 5H", seat=1)
    for move in ("draw", "draw", "5H"):
        game.step(move)
    view = game.view()
    hearts, clubs = (MovePlan(view._option(card)) for card in ("9H", "5C"))
    assert reason_for(view, hearts, clubs) == "they drew on hearts last turn"


def coached(tips, hands, top, *moves, **position):
    game = cardsim.Game.from_position(hands, top, seed=1, **position)
    for move in moves:
        game.step(move)
    return by_the_guide(Strategy("guide", tips), game.view())


def test_the_coach_names_a_wilds_suit_and_the_last_rule():
    said = coached([Tip("most", "suit_kept")], ["8S 2H 3C 4C", "5D 6D"], "KH")
    assert said.startswith("The guide says 8S, naming clubs. Tip 1 decides")
    said = coached([], ["+4 red-1", "green-1 green-2"], "red-5", "+4", "blue", game="uno-official")
    assert said == "The guide says accept. A last rule decides: Never challenge a Wild Draw 4."


def test_a_draw_is_a_reason_only_while_it_tells_of_the_whole_hand():
    tip, other = Tip("least", "next_may_follow"), {"next_may_follow": 5}
    assert _speaks_for(tip, {"next_may_follow": 0}, other)
    assert not _speaks_for(tip, {"next_may_follow": 4}, other)
