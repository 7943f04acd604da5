import re
from html import escape

import pytest

import cardsim
from tests.samples import MARKUP, sample


def marked_up_game():
    game = cardsim.Game(seed=1)
    game.names = [MARKUP, "b"]
    return game


@pytest.mark.parametrize(
    "make", [lambda: sample("markup"), lambda: sample("rules"), marked_up_game]
)
def test_names_stay_text_in_a_notebook(make):
    html = make()._repr_html_()
    assert escape(MARKUP) in html
    assert "<script>" not in html
    assert "mathjax_ignore" in html


def test_a_result_shows_its_standings_and_its_conclusion():
    result = sample("four")
    html = result._repr_html_()
    assert all(f"{rate:.2%}" in html for rate in result.standings["win_rate"])
    assert escape(result.conclusion) in " ".join(re.findall("<p [^>]*>(.*?)</p>", html))


def test_cards_have_their_suits_colours_in_rules_views_and_games():
    game = cardsim.Game.from_position(["2H 3S", "4D 5C"], "2C")
    heart, spade = (card._repr_html_() for card in game.hands[0])
    assert heart.split(";")[0] != spade.split(";")[0]
    for shown in (game, game.view(), game.rules):
        assert heart in shown._repr_html_() and spade in shown._repr_html_()
