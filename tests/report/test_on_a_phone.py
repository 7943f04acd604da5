"""What a reader does with the pages on a phone."""

import json

import pytest

import cardsim

pytestmark = pytest.mark.usefixtures("few_resamples")

OVERFLOWS = (
    "id => document.getElementById(id).scrollHeight > document.getElementById(id).clientHeight"
)


@pytest.fixture
def six_players(tmp_path, open_page):
    game = cardsim.tournament(game="uno-official", players=6, games=6, seed=1).replay(3)
    return open_page(cardsim.write_report(game, tmp_path / "game.html"), 390, 720)


def test_the_address_holds_the_turn_and_the_seat(six_players):
    page = six_players
    page.select_option("#viewer", "1")
    while page.inner_text("#moment") != "Turn 6":
        page.click("#next")
    page.wait_for_url("**#turn=6&seat=1")
    page.reload()
    assert (page.inner_text("#moment"), page.input_value("#viewer")) == ("Turn 6", "1")
    assert (
        page.locator(".hand [title]").count() == page.locator(".hand").nth(1).locator("> *").count()
    )
    page.evaluate("location.hash = 'turn=999&seat=17'")
    page.wait_for_url("**#turn=1&seat=all")


def test_six_players_fit_at_every_turn_and_can_be_told_apart(six_players):
    page = six_players
    smallest = """() => Math.min(...[...document.querySelectorAll('.hand span span')]
        .map(each => parseFloat(getComputedStyle(each).fontSize)))"""
    for _ in range(25):
        assert not page.evaluate(OVERFLOWS, "seats") and not page.evaluate(OVERFLOWS, "sentence")
        assert page.evaluate(smallest) >= 10
        page.keyboard.press("ArrowRight")
    menu = page.locator("#viewer option").all_text_contents()[1:]
    assert [each[:7] for each in menu] == [f"Seat {seat}:" for seat in range(6)]


def test_each_mistake_opens_at_its_decision(tmp_path, open_page):
    namer = cardsim.agent(lambda view: view.playable[0], name="namer")
    namer.name_suit(lambda view: min(view.legal_moves, key=[c.suit for c in view.hand].count))
    review = cardsim.review(namer, games=600, seed=1, out=tmp_path)
    assert "name_suit" in set(review.mistakes["decision"])
    path = cardsim.write_report(cardsim.load(tmp_path), tmp_path / "again.html")
    page = open_page(path, 390, 720)
    for number, row in enumerate(review.mistakes.itertuples()):
        page.get_by_text("Watch this moment").nth(number).click()
        replay = page.frame_locator(".replay:target iframe")
        assert replay.locator("#moment").inner_text() == f"Turn {row.turn}"
        note = replay.locator("#note").inner_text().casefold()
        assert f"{row.move}, which cost".casefold() in note
        assert f"{row.better_move} was better".casefold() in note
        cards = replay.locator(".to-move .hand > *").evaluate_all("all => all.map(e => e.title)")
        assert sorted(cards) == sorted(row.hand.split())
        page.locator(".replay:target a").click()


def test_a_member_of_a_large_class_finds_whom_it_beat(tmp_path, open_page):
    field = [*(f"random(name='r{n}')" for n in range(14)), "learned"]
    cardsim.league(tmp_path, field, games=300, seed=1, game="last-card")
    page = open_page(tmp_path / "report.html", 390, 720)
    page.select_option(".picker", label="r3")
    assert "Lost to 1 rival\nlearned (" in page.locator(".picked:visible").inner_text()
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(s => s.scrollWidth <= s.clientWidth)"
    )

    manifest = json.loads((tmp_path / "manifest.json").read_text())
    manifest["plan"]["league"]["date"] = "2020-02-03"
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    for result in (cardsim.load(tmp_path), cardsim.league(tmp_path)):
        assert result._record.plan.league.date.year == 2020
    assert (
        "Standings of 3 February 2020" in cardsim.write_report(result, tmp_path / "r").read_text()
    )


def test_a_studys_page_explains_its_cells(tmp_path):
    study = {"agents": ["greedy"], "panel": ["random"], "sweep": {"play_drawn": ["must", "never"]}}
    page = cardsim.write_report(cardsim.run(study, games=20, seed=1), tmp_path / "r").read_text()
    assert "Each win rate is against random." in page
    assert "<dt>play_drawn=never</dt><dd>A playable card just drawn must wait" in page


def test_a_match_is_told_in_hands_and_says_which_total_wins():
    result = cardsim.simulate(
        "greedy", "random", games=1, seed=1, rules={"hands": 2, "scoring": "penalty"}
    )
    told = result.replay(0).transcript()
    assert "Hand 2 is dealt" in told and "wins the hand" in told and "with the lowest total" in told
    assert "game" not in told.lower()
