"""Strategies as lists of tips: how they play, their traits, their files and their mistakes."""

import json
import shutil
from pathlib import Path

import pytest

import cardsim
from cardsim import Game
from cardsim.agents.tips.tip import Tip, plain_tips, read_condition, read_tip
from cardsim.agents.tips.wording import sentence
from cardsim.games.trait_declarations import DECLINING
from cardsim.games.traits import TRAITS
from cardsim.support.files import toml_in
from tests.random_rules import random_game

GUIDES = sorted((Path(__file__).parents[2] / "agents" / "guides").glob("*.toml"))


@pytest.fixture
def strategy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*tips, name="mine.toml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(f"tips = [{', '.join(tips)}]\n")
        return name

    return write


def moves(file, hands, top, *first, **position):
    """All that it does in a position, whatever its luck."""
    agent, found = cardsim.load_agent(file), set()
    for seed in range(30):
        game = Game.from_position(hands, top, seed=seed, **position)
        for move in first:
            game.step(move)
        found.add(str(agent(game.view())))
    return found


@pytest.mark.parametrize("game", ["crazy-eights", "uno-official", "uno-party", "nz-last-card"])
@pytest.mark.parametrize(
    ("tip", "twin"), [('{ least = "wild" }', "save-the-eight"), ('{ most = "points" }', "greedy")]
)
def test_one_tip_plays_as_well_as_a_baseline(strategy, game, tip, twin):
    result = cardsim.compare(strategy(tip), twin, game=game, players=3, games=30_000, seed=1)
    assert abs(result.win_rate - result.standings["fair_share"][0]) < result.high - result.low


def test_each_tip_chooses_among_what_the_earlier_ones_leave(strategy):
    attack = '{ most = "draws", when = "next_cards <= 2" }'
    file = strategy(attack, '{ least = "wild" }', '{ most = "suit_kept" }')
    hand, uno = "red-1 blue-5 blue-6 blue-7 +4", {"game": "uno-official"}
    assert moves(file, [hand, "green-1 green-2"], "red-5", **uno) == {"wild-draw-4"}
    assert moves(file, [hand, "green-1 green-2 green-3"], "red-5", **uno) == {"blue-5"}


def test_the_same_tips_name_the_suit_and_a_wild_has_its_traits(strategy):
    hands = ["8S 2H 3C 4C", "5D"]
    assert moves(strategy(), hands, "KH", "8S") == {"clubs"}
    assert moves(strategy('{ least = "suit_kept" }'), hands, "KH", "8S") == {"diamonds", "spades"}
    assert moves(strategy('{ most = "suit_kept" }'), hands, "KH") == {"8S"}


def test_it_draws_by_choice_only_where_a_tip_asks(strategy):
    hands, uno = ["wild blue-1 blue-2", "green-1"], {"game": "uno-official"}
    for tip in ('{ least = "wild" }', '{ least = "points" }', '{ most = "suits_held" }'):
        assert moves(strategy(tip), hands, "red-5", **uno) == {"wild"}
    assert moves(strategy('{ most = "saves_wild" }'), hands, "red-5", **uno) == {"draw"}


def test_tips_challenge_and_swap(strategy):
    hands, uno = ["+4 red-1", "green-1 green-2"], {"game": "uno-official"}
    assert moves(strategy(), hands, "red-5", "+4", "blue", **uno) == {"accept"}
    bold = strategy('{ most = "challenges" }')
    assert moves(bold, hands, "red-5", "+4", "blue", **uno) == {"challenge"}
    hands, party = (
        ["red-7 red-1 blue-1 blue-2", "green-1 green-2", "green-3"],
        {"game": "uno-party"},
    )
    assert moves(strategy('{ most = "swap_gain" }'), hands, "red-5", **party) == {"red-7"}
    assert moves(strategy('{ most = "swap_gain" }'), hands, "red-5", "red-7", **party) == {"2"}


def test_traits_are_what_a_player_would_count():
    view = Game.from_position(["5C 9H 9D KC 8S", "2C 7D"], "5H", discards="2H 3H").view()
    wanted = {"wild": 0, "points": 9, "draws": 0, "suit_kept": 0, "face_kept": 1, "suits_held": 2}
    wanted |= {"can_follow": 1, "changes_suit": 0, "unseen_in_suit": 8, "unseen_followers": 10}
    wanted |= {"next_chances": 20, "linked": 0, "odd_cards": 1}
    assert wanted.items() <= view.traits("9H").items()
    assert (view.traits("8S")["suit_kept"], view.traits("8S", "hearts")["suit_kept"]) == (2, 1)
    with pytest.raises(cardsim.CardsimError, match="not a legal move"):
        view.traits("KC")


def test_a_draw_shows_what_the_next_player_cannot_follow():
    game = Game.from_position(["2C 3C", "9H 5D 5H"], "KH", stock="5S 7H", seed=1)
    for move in ("draw", "draw", "7H"):
        game.step(move)
    traits = game.view().traits("9H")
    assert (traits["next_may_follow"], traits["next_avoided"]) == (0, 1)
    assert traits["next_chances"] == 3 * 3  # Any of its three cards may be another 9.


@pytest.mark.parametrize("seed", range(25))
def test_a_python_agent_that_follows_view_traits_agrees_with_the_file(strategy, seed):
    """Each trait comes up, under random rules. A wild's suit is left to the default."""
    game = random_game(seed)
    for_laying = [tip for tip in plain_tips(game.rules) if tip.decision != "name_suit"]
    tips = [tip for tip in for_laying[seed::25] if tip.trait.about != DECLINING]
    agent = cardsim.load_agent(strategy(*map(str, tips)))
    while not game.is_over:
        view = game.view()
        move = agent(view) if len(view.legal_moves) > 1 else view.legal_moves[0]
        if view.playable and not any(card.is_wild for card in view.playable):
            best = view.playable
            for tip in tips:
                values = {card: tip.sign * view.traits(card)[tip.name] for card in best}
                best = [card for card in best if values[card] == max(values.values())]
            assert move in best
        game.step(move)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('tips = [{ most = "suit_keept" }]', "Did you mean 'suit_kept'"),
        ('tips = [{ mots = "wild" }]', "Did you mean 'most'"),
        ('tips = [{ most = "wild", least = "wild" }]', "either most or least"),
        ('tips = [{ most = "wild", when = "next_card < 2" }]', "Did you mean 'next_cards'"),
        ('tips = [{ most = "wild", when = "__import__(1)" }]', "Can't read the condition"),
        ('tips = [{ most = "wild", when = "own_cards < 2 or owed > 1" }]', "use two tips"),
        ('tips = [{ most = "own_cards" }]', "belongs in when"),
        ('tips = ["wild"]', "is not a tip"),
        ("tip = []", "Did you mean 'tips'"),
        ("format = 3\ntips = []", "Upgrade cardsim"),
        ("tips = [" + '{ most = "wild" },\n' * 41 + "]", "40 tips at most"),
    ],
)  # fmt: skip
def test_a_mistake_is_named(strategy, cli, text, message):
    Path("mine.toml").write_text(text)
    ran = cli("compare", "mine.toml", "random")
    assert ran.status and "mine.toml" in ran.err and message in ran.err


def test_a_file_as_people_save_it_is_the_same_agent(strategy):
    clean = cardsim.load_agent(strategy('{ most = "suit_kept", when = "own_cards >= 3" }'))
    text = 'Tips = [\r\n{ Most = "Suit-Kept", When = "3 <= OWN_CARDS" },\r\n]\r\n'
    for encoding in ("utf-8-sig", "utf-16"):
        Path("other.TOML").write_bytes(text.encode(encoding))
        assert cardsim.load_agent("other.TOML")._digest() == clean._digest()


def test_a_folder_enters_strategies_and_a_run_keeps_their_copies(strategy):
    strategy('{ least = "wild" }', name="field/careful.toml")
    strategy('{ most = "points" }', name="field/strategy.toml")
    Path("field/settings.toml").write_text("speed = 3")
    result = cardsim.tournament("field", games=50, seed=1, out="run")
    assert set(result.standings["agent"]) == {"careful", "field"}
    shutil.rmtree("field")
    assert cardsim.load("run").replay(3).transcript() == result.replay(3).transcript()


def test_in_a_league_new_tips_are_a_new_version_and_a_comment_is_none(strategy):
    cardsim.league("club", strategy('{ most = "wild" }'), "random", games=400, seed=1)
    Path("mine.toml").write_text('# Bold.\ntips = [{most="wild"}]')
    assert cardsim.league("club").pairings_played == 0
    strategy('{ least = "wild" }')
    assert list(cardsim.league("club").history["verdict"]) == ["better"]


def test_a_file_is_put_into_words(strategy, cli):
    file = strategy('{ most = "points", when = "own_wilds >= 1" }', '{ most = "points" }')
    first, second = cli("tips", file, "--game", "crazy-eights").out.splitlines()
    assert "When you have an 8 in reserve, lay the card" in first
    assert second == " 2. Lay the card that is worth the most points."


def test_it_serves_as_a_reviews_rival_and_reference(strategy):
    file = strategy('{ least = "wild" }')
    review = cardsim.review("random", against=file, reference=file, games=3000, seed=1)
    assert review.low > 0


def test_every_trait_is_listed_and_every_tip_is_a_sentence(cli):
    listed = json.loads(cli("tips", "--json").out)
    assert [trait["name"] for trait in listed["traits"]] == list(TRAITS)
    assert all(name in cli("tips").out for name in (*TRAITS, "own_cards"))
    assert "reverses" not in cli("tips", "--game", "crazy-eights").out
    attack = Tip("most", "draws", read_condition("next_cards <= 2"))
    assert sentence(attack, None).startswith("When the next player has two cards or fewer, lay a")
    for tip in plain_tips(cardsim.load_rules("pesten")):
        assert "{" not in sentence(tip, cardsim.load_rules("pesten"))
        assert read_tip(toml_in(f"tip = {tip}", "")["tip"]) == tip


@pytest.mark.parametrize("path", GUIDES, ids=lambda path: path.stem)
def test_a_shipped_guide_beats_heuristic(path):
    game, _, players = path.stem.rpartition("-")
    table = {"game": game, "players": int(players), "against": "save-the-eight", "seed": 9010}
    assert cardsim.compare(path, "heuristic", games=100_000, **table).verdict == "better"
