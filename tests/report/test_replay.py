"""The replay in a real browser, stepped through beside the `Game` that it shows."""

import random

import pytest

import cardsim
from cardsim import Game
from cardsim.rules.loading import PRESETS
from tests.random_rules import random_game
from tests.samples import MARKUP

SHOWN = """() => {
    const text = id => document.getElementById(id).textContent;
    const cards = holder => [...holder.children].map(card => card.getAttribute("aria-label"));
    const seats = [...document.querySelectorAll(".seat")];
    return {
        hands: seats.map(seat => cards(seat.querySelector(".hand")).sort()),
        totals: seats.map(seat => seat.querySelector(".totals").textContent),
        mover: seats.findIndex(seat => seat.classList.contains("to-move")),
        top: cards(document.getElementById("top"))[0], suit: text("suit").slice(2),
        stock: Number(text("stock")), owed: parseInt(text("owed")) || 0,
        forwards: text("direction").includes("Forwards"),
        moment: text("moment"), sentence: text("sentence"),
    };
}"""
EVERY_STEP = f"""() => {{
    const read = {SHOWN}, next = document.getElementById("next"), steps = [read()];
    while (!next.disabled) {{ next.click(); steps.push(read()); }}
    return steps;
}}"""


def table_of(game):
    view = game.view()
    totals = []
    for seat, hand in enumerate(game.hands):
        place = view.places[seat] if game.rules.play_on else 0
        figures = [len(hand), *[place] * bool(place), *[game.scores[seat]] * game.rules.is_match]
        shots = game.shots[seat]
        totals.append(figures + [game.drinks[seat]] * game.rules.drinks + [shots] * bool(shots))
    return {
        "hands": [sorted(map(str, hand)) for hand in game.hands],
        "totals": totals,
        "mover": -1 if game.is_over else game.seat,
        "top": str(view.top),
        "stock": view.stock_size,
        "owed": 0 if game.is_over else view.debt,
        "forwards": view.direction == 1,
    } | ({} if game.is_over else {"suit": view.suit})


def played_out(game, seed=0):
    """The table before each move and at the end. Not every move has a frame of its own."""
    chance, tables = random.Random(seed), []
    while not game.is_over:
        view, move = game.view(), chance.choice(game.legal_moves)
        table, events = table_of(game), len(game.history)
        game.step(move)
        is_silent = len(game.history) == events
        if view.jumping:  # To show who is asked would give a hidden card away.
            del table["mover"]
        tables.append((table, view.decision == "name_suit" or move == "draw" or is_silent))
    return [*tables, (table_of(game), False)]


def agrees(step, table):
    totals = [
        [int(w) for w in text.replace(",", "").split() if w.isdecimal()] for text in step["totals"]
    ]
    return table.items() <= (step | {"totals": totals}).items()


def check_every_step(game, open_page, path):
    tables = played_out(game)
    steps = open_page(cardsim.write_report(game, path)).evaluate(EVERY_STEP)
    assert all(step["sentence"] for step in steps)
    assert agrees(steps[-1], tables[-1][0])
    between_hands = [step for step in steps[:-1] if step["mover"] < 0]
    assert len(between_hands) == sum(event.kind == "deal" for event in game.history) - 1
    left = [step for step in steps if step not in between_hands]
    shown = {0}  # How many steps may have been used up. Neighbouring tables can look alike.
    for table, may_lack_a_frame in tables:
        further = {n + 1 for n in shown if n < len(left) and agrees(left[n], table)}
        shown = further | shown if may_lack_a_frame else further
        assert shown, table
    assert len(left) in shown


@pytest.mark.parametrize("preset", PRESETS)
def test_every_step_of_a_preset(preset, open_page, tmp_path):
    game = Game(preset, 3, seed=1, rules={"max_turns": 60, "hands": 2, "max_hands": 3})
    check_every_step(game, open_page, tmp_path / "game.html")


@pytest.mark.parametrize("seed", range(30))
def test_every_step_under_random_rules(seed, open_page, tmp_path):
    check_every_step(random_game(seed), open_page, tmp_path / "game.html")


@pytest.fixture
def game():
    game = Game("uno-party", 3, seed=2, rules={"max_turns": 40})
    played_out(game)
    return game


def test_keys_the_slider_and_playing_by_itself(game, open_page, tmp_path):
    page = open_page(cardsim.write_report(game, tmp_path / "game.html", turn=7))
    moment, slider = page.locator("#moment"), page.locator("#slider")
    start = int(slider.input_value())
    assert moment.inner_text() == "Turn 7"
    for key, wanted in (("ArrowRight", start + 1), ("ArrowLeft", start), ("Home", 0)):
        page.keyboard.press(key)
        assert int(slider.input_value()) == wanted
    slider.fill(str(start))
    assert moment.inner_text() == "Turn 7"
    page.get_by_role("button", name="Play").click()
    page.locator("#moment", has_not_text="Turn 7").wait_for()
    page.keyboard.press("End")
    assert moment.inner_text().endswith("over") and page.locator("#play").inner_text() == "Play"


def test_a_seat_sees_no_card_of_another(game, open_page, tmp_path):
    page = open_page(cardsim.write_report(game, tmp_path / "game.html"))
    page.select_option("#viewer", "1")
    steps, transcript = page.evaluate(EVERY_STEP), game.transcript(1)
    assert {card for step in steps for n in (0, 2) for card in step["hands"][n]} == {"hidden card"}
    assert "hidden card" not in steps[0]["hands"][1]
    sentences = [
        each for step in steps for each in step["sentence"].split(". ") if " draws " in each
    ]
    assert sentences and all(each.rstrip(".") in transcript for each in sentences)


@pytest.mark.parametrize("size", [(1280, 720), (360, 640)])
@pytest.mark.parametrize(
    ("players", "rules"), [(20, {}), (2, {"hand_size": 40}), (2, {"voluntary_draw": True})]
)
def test_large_games_fit_the_screen(players, rules, size, open_page, tmp_path):
    game = Game("last-card", players, seed=1, rules=rules | {"play_drawn": "may"})
    while not game.is_over:  # Whoever may decline does, so the last of these has 2,000 turns.
        game.step(game.legal_moves[-1])
    page = open_page(cardsim.write_report(game, tmp_path / "game.html", turn=2), *size)
    whole = page.evaluate(
        "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    )
    assert whole == list(size)
    overflow = page.locator("#seats").evaluate(
        "e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"
    )
    assert overflow[0] == 0 and (overflow[1] == 0 or size[0] < 400)
    page.keyboard.press("End")
    assert page.locator("#moment").inner_text() == f"Turn {game.turns}: over"


def test_names_suits_and_faces_stay_text(open_page, tmp_path):
    rules = {
        "name": "</title><i>",
        "suits": ["<b>", '"a"', "<!--", "d"],
        "deck": {"</script>": {"copies": 3}},
    }
    game = Game(seed=1, rules=rules | {"max_turns": 30})
    game.names = [MARKUP, "</script>"]
    check_every_step(game, open_page, tmp_path / "game.html")
    page = open_page(tmp_path / "game.html")
    assert page.locator("h2").all_inner_texts() == game.names
    assert page.locator("b, i").count() == 0


def test_a_notebook_shows_a_game_that_is_still_going(open_page, tmp_path):
    game = Game.from_position(["5C 9H", "2C 7D"], "5H")
    game.step("5C")
    (tmp_path / "cell.html").write_text(f'<meta charset="utf-8">{game._repr_html_()}', "utf-8")
    frame = open_page(tmp_path / "cell.html").frame_locator("iframe")
    frame.get_by_role("button", name="Next").click()
    assert frame.locator("#sentence").inner_text() == "Seat 0 plays 5C."
