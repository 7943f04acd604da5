"""How well the built-in agents play, on seeds that none was tuned or trained on."""

import pytest

import cardsim


@pytest.mark.parametrize(
    ("agent", "rival", "least"),
    [
        ("heuristic", "save-the-eight", 0.58),
        ("learned", "save-the-eight", 0.63),
        ("learned", "random", 0.72),
        ("learned", "heuristic", 0.53),
    ],
)
def test_two_players_at_crazy_eights(agent, rival, least):
    assert cardsim.compare(agent, rival, games=60_000, seed=9001).low > least


@pytest.mark.parametrize(
    ("agent", "rival", "game", "players"),
    [
        *(("heuristic", "save-the-eight", "crazy-eights", n) for n in (3, 4, 5)),
        *(("heuristic", "save-the-eight", "last-card", n) for n in (2, 4, 6)),
        *(("learned", "heuristic", "crazy-eights", n) for n in (3, 4, 5)),
        *(("learned", "heuristic", "last-card", n) for n in (2, 3, 4, 5)),
    ],
)
def test_more_than_its_share_against_a_table(agent, rival, game, players):
    result = cardsim.compare(
        agent, rival, game=game, players=players, until_decided=True, margin=0, seed=9002
    )
    assert result.verdict == "better"


def test_search_changes_some_moves_and_only_its_budget_and_seed_decide_which():
    def points(simulations, workers):
        agent = f"search(simulations={simulations})"
        result = cardsim.compare(
            agent, "learned", games=40, seed=9003, workers=workers, per_game=True
        )
        return result.per_game["points"].tolist(), result.conclusion

    assert "No deal came out differently" in points(1, 1)[1]
    assert points(200, 1) == points(200, 2) != points(1, 1)
