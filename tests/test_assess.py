"""`assess`: each measure against a plain count over `Game`, and where the answer is known."""

import json
import random
import re
import shlex
from collections import Counter

import numpy as np
import pytest

import cardsim
from cardsim import CardsimError, Game

QUICK = {"agent": "save-the-eight", "seed": 1, "workers": 1}


def figures(result, variant=None):
    table = result.table
    return table[table["variant"] == (variant or table["variant"][0])].set_index("measure")


def counted_plainly(rules, players, games):
    """The very games of the assessment, so that the figures must be equal."""
    agent, total = cardsim.load_agent("save-the-eight"), Counter()
    sides = players // 2 if rules.partners else players
    for deal in range(games):
        game, asked = Game(rules, players, seed=1, deal=deal), set()
        while not game.is_over:
            view, is_a_choice = game.view(), len(game.legal_moves) > 1
            before = game.turns
            game.step(move := agent(view))
            is_no_turn = move in ("draw", "pass") and game.turns == before
            is_no_turn &= bool(view.debt or view.skip_owed or view.jumping) and not view.going_on
            if is_a_choice and view.turn and view.decision != "challenge" and not is_no_turn:
                asked.add(view.turn)
        sizes, leader, is_out = [0] * players, None, False
        for event in game.history:
            is_out = event.kind == "knocked_out" or (is_out and event.kind == "discard")
            if event.kind in ("dealt", "draw", "penalty", "play", "discard"):
                sheds = event.kind in ("play", "discard")
                sizes[event.seat] += -1 if sheds else 1
                if sheds and sizes[event.seat] <= 1 and leader is None and not is_out:
                    leader = event.seat
        first = next(event.seat for event in game.history if event.turn == 1)
        total.update(turns=game.turns, choices=len(asked), drinks=sum(game.drinks) / players)
        if game.winners:
            total.update(won=1, first=first in game.winners)
            total.update(comebacks=leader is not None and leader not in game.winners)
    return {
        "turns": total["turns"] / games,
        "unfinished": 1 - total["won"] / games,
        "first_seat": total["first"] / total["won"] - 1 / sides,
        "choices": total["choices"] / total["turns"],
        "comebacks": total["comebacks"] / total["won"],
    } | ({"drinks": total["drinks"] / games} if rules.drinks else {})


@pytest.mark.parametrize(
    ("game", "players", "changes"),
    [
        ("crazy-eights", 2, {"refill": "never"}),
        ("last-card", 3, {"hand_limit": 12, "deck": {"0": {"discards_suit": True}}}),
        ("uno-official", 4, {"stacking": True, "jump_in": True, "partners": True}),
        ("makao", 3, {"runs": True}),
    ],
)
def test_the_measures_are_those_of_a_plain_count(game, players, changes):
    rules = cardsim.load_rules(game, **changes)
    found = figures(cardsim.assess(rules, tries="hand_size=6", players=players, games=150, **QUICK))
    for measure, value in counted_plainly(rules, players, 150).items():
        assert found["value"][measure] == pytest.approx(value), measure
    for measure, rival in (("skill", "random"), ("depth", "save-the-eight")):
        duel = cardsim.compare(
            QUICK["agent"], rival, game=rules, players=players, games=150, seed=1
        )
        share = duel.win_rate * duel.games / duel.outcomes["won"]
        fair = (2 if rules.partners else 1) / players
        assert found["value"][measure] == pytest.approx(share - fair), measure


def test_deal_is_the_agreement_of_two_games_from_the_same_hands():
    rng, winners = random.Random(0), []
    for deal in range(3000):
        start = Game(seed=2, deal=deal)
        for seed in (2 * deal, 2 * deal + 1):
            game = Game.from_position(start.hands, start.view().top, seed=seed)
            while not game.is_over:
                game.step(rng.choice(game.legal_moves))
            winners.append(game.winner)
    one, other = np.reshape(winners, (-1, 2)).T
    by_chance = np.mean(winners) ** 2 + (1 - np.mean(winners)) ** 2
    kappa = (np.mean(one == other) - by_chance) / (1 - by_chance)
    found = figures(cardsim.assess(tries="decks=2", **QUICK | {"agent": "random"})).loc["deal"]
    assert abs(found["value"] - kappa) < 4 * (1 / 3000 + 1 / 20_000) ** 0.5 and found["low"] > 0


def test_a_game_that_the_deal_decides():
    """With one card each and no drawing, the first whose card fits has won."""
    rules = {"hand_size": 1, "draw_limit": 0}
    found = figures(cardsim.assess(rules=rules, tries="decks=2", games=2000, **QUICK))["value"]
    assert found[["deal", "choices", "comebacks", "skill"]].tolist() == [1, 0, 0, 0]
    assert found["first_seat"] > 0.05


def test_changes_that_change_nothing_are_seldom_called_clear_and_intervals_cover():
    same = {"suits": ["spades", "hearts", "diamonds", "clubs"], "deck": {"8": {"wild": False}}}
    same["deck"]["2"] = {"wild": True}  # The same game, with other deals for each seed.
    tables = [
        cardsim.assess(tries=same, games=1000, **QUICK | {"seed": seed}).table for seed in range(20)
    ]
    assert sum(table["is_clear"].any() for table in tables) <= 4  # One in 20 is expected.
    changes = np.concatenate([t[["change_low", "change_high"]].dropna() for t in tables])
    missed = np.mean((changes[:, 0] > 0) | (changes[:, 1] < 0))
    assert missed < 0.05 + 3 * (0.05 * 0.95 / len(changes)) ** 0.5


def test_the_command_its_sentences_and_its_folder(cli, tmp_path):
    (file := tmp_path / "family.toml").write_text('preset = "uno"\nhand_size = 3')
    words = "assess", "uno", file, "--try", "max_turns=1999", "--try", "draw_limit=none, decks=2"
    words += "--agent", "heuristic", "--games", 2000, "--seed", 1, "--json"
    printed = json.loads(cli(*words, "--out", tmp_path / "out").out)
    assert {row["variant"] for row in printed["table"]} >= {"uno", "family", "max_turns=1999"}
    assert printed["conclusion"].endswith(
        "max_turns=1999 makes no clear difference in these games."
    )
    assert "turns shorter" in printed["conclusion"] and "turns longer" in printed["conclusion"]
    assert json.loads(cli(*shlex.split(printed["command"])[1:], "--json").out) == printed
    assert json.loads(cli(*words, "--out", tmp_path / "out").out) == printed
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert json.loads(cli("report", tmp_path / "out", "--json").out) == printed
    assert page == (tmp_path / "out/report.html").read_text("utf-8") and page.count("<img") == 1
    assert "plays" in cli("replay", tmp_path / "out", 3).out


def test_a_rule_is_not_charged_with_the_loss_of_special_weights():
    def weights(change):
        records = cardsim.assess(tries=change, games=20, seed=1)._records
        return {record.cell.entrants[0].weights for record in records}

    (general,), (special,) = weights("runs=yes"), weights("hand_size=6")
    assert general != special


def test_a_match_is_pointed_out_and_a_folder_names_what_it_assesses(tmp_path):
    options = QUICK | {"games": 50, "out": tmp_path / "out"}
    result = cardsim.assess(tries="target=50", **options)
    assert "For target=50 the figures are those of a whole match" in result.conclusion
    with pytest.raises(CardsimError, match="it assesses crazy-eights and target=50"):
        cardsim.assess(tries="hand_size=7", **options)


def test_a_game_without_drinks_has_none_of_them():
    result = cardsim.assess("last-card", tries="drinks=no", games=500, **QUICK)
    assert re.match(r"drinks=no gives each player [\d.]+ fewer drinks", result.conclusion)


def test_one_game_is_set_beside_the_presets():
    result = cardsim.assess("prsi", games=300, **QUICK)
    assert result.table["variant"].nunique() == 12 and result.table["variant"][0] == "prsi"
    assert "turns. That is shorter than in 10 of the 11 other games." in result.conclusion


@pytest.mark.parametrize(
    ("games", "options", "message"),
    [
        (["uno", "uno"], {}, "Two of the games are called"),
        (["uno"], {"tries": "stacking=no"}, "changes nothing"),
        (["uno"], {"tries": "stackng=yes"}, "Did you mean 'stacking'"),
        (["uno"], {"tries": "partners=yes"}, "partners=yes: partners needs an even number"),
        (["uno"], {"tries": [7]}, "A try is a change"),
    ],
)
def test_what_cannot_be_assessed_is_refused(games, options, message):
    with pytest.raises(CardsimError, match=message):
        cardsim.assess(*games, **options)


def test_a_study_uses_the_names_of_its_decks_and_tells_of_every_measure():
    decks = [
        {"name": "Plain"},
        {"name": "Gift", "2": {"draw": 2}},
        {"name": "Wilds", "2": {"wild": True}},
    ]
    study = {"agents": ["random", "random"], "sweep": {"deck": decks}, "games": 4000, "seed": 1}
    result = cardsim.run(study)
    assert list(result.standings["deck"].unique()) == ["Plain", "Gift", "Wilds"]
    assert re.search(r"number of turns .*falls most with deck=Wilds \(-\d", result.conclusion)
    named = cardsim.run(study | {"sweep": {"rules": [{}, {"name": "Big", "hand_size": 9}]}})
    assert "turns rises most with Big (+" in named.conclusion


def test_a_study_does_not_credit_partners_with_their_larger_share():
    study = {"mode": "compare", "agents": ["greedy", "greedy"], "players": 4, "games": 400}
    said = cardsim.run(study | {"sweep": {"partners": [False, True]}}, seed=1).conclusion
    assert said.startswith("With and without partners, no agent is shown to be above its fair")
