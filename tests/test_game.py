"""`Game`: the rules in chosen positions, bad positions, views, copies and transcripts."""

import copy
import os
import pickle
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import cardsim
from cardsim import CardsimError, Game, load_rules
from cardsim.rules.cards import spell
from cardsim.rules.loading import PRESETS
from tests.reference import at_random, lockstep

TRANSCRIPTS = Path(__file__).with_name("transcripts")


def eights(hands, top, rules=None, **position) -> Game:
    return Game.from_position(hands, top, rules=rules, seed=0, **position)


def last_card(hands, top, rules=None, **position) -> Game:
    return Game.from_position(hands, top, game="last-card", rules=rules, seed=0, **position)


def after(game: Game, *moves) -> Game:
    for move in moves:
        game.step(move)
    return game


def legal(game: Game) -> str:
    return " ".join(map(str, game.legal_moves))


def finish(game: Game, seed: int = 0) -> Game:
    choose = at_random(seed)
    while not game.is_over:
        game.step(choose(game))
    return game


def card_count(game: Game) -> int:
    view = game.view()
    return sum(view.hand_sizes) + view.stock_size + len(view.discards) + 1


class TestPlaying:
    def test_a_card_fits_by_suit_by_face_or_as_a_wild(self):
        assert legal(eights(["5C 9H 8S KD", "2C"], "5H")) == "5C 8S 9H"

    def test_the_named_colour_is_in_force_everywhere(self):
        game = after(last_card(["wild red-1 red-2", "blue-3 red-3"], "red-5"), "wild", "blue")
        view = game.view()
        assert legal(game) == "blue-3"
        assert view.suit == "blue"
        assert view.observation[view._as_batch().fields["suit"]].tolist() == [0, 0, 1, 0]
        assert game.transcript().endswith("Seat 0 plays wild. Seat 0 names blue.")

    @pytest.mark.parametrize(("keeps", "moves"), [(False, "2C"), (True, "2C 5D")])
    def test_wild_keeps_rank_through_several_wilds(self, keeps, moves):
        game = eights(["8S 2C 5D KS", "8H 3C"], "5H", {"wild_keeps_rank": keeps})
        assert legal(after(game, "8S", "spades", "8H", "clubs")) == moves

    @pytest.mark.parametrize(
        ("rules", "hand", "moves"),
        [
            ({}, "8S KD", "8S"),
            ({"wild_optional": True}, "8S KD", "8S draw"),
            ({"wild_optional": True}, "8S KH", "8S KH"),
            ({"voluntary_draw": True}, "8S KH", "8S KH draw"),
            ({"voluntary_draw": True, "draw_limit": 0}, "8S KH", "8S KH pass"),
        ],
    )
    def test_who_may_decline_to_play(self, rules, hand, moves):
        assert legal(eights([hand, "2C"], "5H", rules)) == moves

    @pytest.mark.parametrize(("drawn", "moves"), [("8C", "8C draw"), ("2H", "2H")])
    def test_wild_optional_covers_a_wild_just_drawn(self, drawn, moves):
        game = eights(["KD", "2C"], "5H", {"wild_optional": True}, stock=drawn)
        assert legal(after(game, "draw")) == moves

    @pytest.mark.parametrize(
        ("wild_draw", "hand", "moves"),
        [
            ("free", "+4 red-1", "red-1 drink-4-wild"),
            ("restricted", "+4 red-1", "red-1"),
            ("restricted", "+4 blue-5", "blue-5 drink-4-wild"),
        ],
    )
    def test_the_restricted_wild_looks_at_the_colour_only(self, wild_draw, hand, moves):
        assert legal(last_card([hand, "blue-1"], "red-5", {"wild_draw": wild_draw})) == moves

    def test_must_change_bars_the_colour_in_force(self):
        game = last_card(["+4 red-1", "blue-1"], "red-5", {"wild_draw": "must-change"})
        assert legal(after(game, "+4")) == "green blue yellow"

    @pytest.mark.parametrize("move", ["KD", "2C", "draw", "pass", "hearts", "", 7, None, 1.5])
    def test_an_illegal_move_changes_nothing(self, move):
        game = eights(["5C 8S KD", "2C"], "5H")
        before = game._bytes.tobytes()
        with pytest.raises(CardsimError, match=r"Seat 0 can't .* turn 1\. Legal moves: 5C, 8S\."):
            game.step(move)
        assert game._bytes.tobytes() == before

    @pytest.mark.parametrize("suit", ["stars", 4, 0, "5C"])
    def test_there_is_no_fifth_suit(self, suit):
        game = after(eights(["5C 8S KD", "2C"], "5H"), "8S")
        with pytest.raises(CardsimError, match="Legal moves: clubs, diamonds, hearts, spades"):
            game.step(suit)
        assert after(game, "♣").view().suit == "clubs"


class TestDrawing:
    def test_drawing_stops_at_the_first_playable_card(self):
        game = after(eights(["KD", "2C"], "5H", stock="3C 4S 9H 10H"), "draw", "draw", "draw")
        assert (legal(game), game.turns) == ("9H", 0)
        assert (after(game, "9H").turns, spell(game.hands[0])) == (1, "3C 4S KD")

    @pytest.mark.parametrize(
        ("play_drawn", "voluntary", "moves"),
        [
            ("must", False, "9H"),
            ("may", False, "9H pass"),
            ("never", False, "pass"),
            ("must", True, "9H"),
            ("may", True, "2H 9H draw"),
            ("never", True, "2H draw"),
        ],
    )
    def test_a_playable_card_just_drawn(self, play_drawn, voluntary, moves):
        rules = {"play_drawn": play_drawn, "voluntary_draw": voluntary}
        game = eights(["2H KD" if voluntary else "KD", "2C"], "5H", rules, stock="9H")
        assert legal(after(game, "draw")) == moves

    @pytest.mark.parametrize(
        ("refill", "stock"), [("at-once", 48), ("when-needed", 0), ("never", 0)]
    )
    def test_the_draw_limit_holds_across_a_refill(self, refill, stock):
        rules = {"draw_limit": 1, "refill": refill}
        game = after(eights(["KD", "2C"], "5H", rules, stock="3C", rest="discards"), "draw")
        assert (legal(game), game.view().stock_size) == ("pass", stock)
        assert spell(game.hands[0]) == "3C KD"
        assert legal(after(game, "pass")) == ("pass" if refill == "never" else "draw")

    @pytest.mark.parametrize(("ends", "moves"), [(False, "draw"), (True, "pass")])
    def test_pass_on_empty_stock(self, ends, moves):
        rules = {"pass_on_empty_stock": ends}
        game = eights(["KD", "2C"], "5H", rules, stock="3C", rest="discards")
        assert legal(after(game, "draw")) == moves

    def test_two_useless_cards_cost_a_drink(self):
        game = last_card(["blue-1", "blue-2"], "red-5", stock="green-1 green-2")
        assert legal(after(game, "draw", "draw")) == "pass"
        assert (after(game, "pass").drinks, game.seat) == ([1, 0], 1)


class TestActionCards:
    HANDS = ("red-skip red-u-turn red-d2 +4", "blue-d2 blue-1", "green-1 green-2")

    def test_skip(self):
        game = after(last_card(self.HANDS, "red-5"), "red-skip")
        assert (game.seat, game.drinks, game.turns) == (2, [0, 1, 0], 1)

    def test_u_turn_gives_a_drink_to_another_seat(self):
        game = after(last_card(self.HANDS, "red-5"), "red-u-turn")
        assert (game.view().decision, game.legal_moves) == ("give_drink", [1, 2])
        after(game, 1)
        assert (game.seat, game.view().direction, game.drinks) == (2, -1, [0, 1, 0])

    @pytest.mark.parametrize(("skips", "seat"), [(False, 1), (True, 0)])
    def test_u_turn_between_two(self, skips, seat):
        game = after(last_card(self.HANDS[:2], "red-5", {"reverse_skips": skips}), "red-u-turn")
        assert (game.seat, game.drinks) == (seat, [0, 1])

    def test_a_d2_cannot_be_answered(self):
        game = after(last_card(self.HANDS, "red-5"), "red-d2")
        assert (game.seat, game.view().hand_sizes, game.drinks) == (2, [3, 4, 2], [0, 2, 0])

    def test_stacking_passes_on_cards_and_drinks(self):
        hands = ["red-d2 red-1 red-2", "blue-d2 blue-1 red-3", "green-1 green-2"]
        game = after(last_card(hands, "red-5", {"stacking": True}), "red-d2")
        assert (legal(game), game.view().debt) == ("blue-d2 draw", 2)
        after(game, "blue-d2", "draw")
        assert (game.view().hand_sizes, game.drinks) == ([2, 2, 6], [1, 0, 4])
        assert (game.seat, game.turns, game.view().debt) == (0, 2, 0)

    def test_a_penalty_draws_through_a_refill(self):
        deck = [
            {"face": "1", "copies": 4},
            {"face": "wild-4", "suited": False, "wild": True, "draw": 4, "drinks": 4},
        ]
        hands = ["wild-4 red-1 red-1", "blue-1 blue-1"]
        game = last_card(hands, "red-1", {"deck": deck}, stock="green-1", rest="discards")
        assert (game.view().stock_size, len(game.view().discards)) == (1, 10)
        view = after(game, "wild-4", "green").view()
        assert (view.hand_sizes, view.drinks, view.suit) == ([2, 6], [0, 4], "green")
        assert (view.stock_size, card_count(game)) == (8, 17)

    def test_a_short_penalty_keeps_all_its_drinks(self):
        game = last_card(self.HANDS, "red-5", {"refill": "never"}, stock="red-9", rest="discards")
        after(game, "+4", "green")
        assert (game.view().hand_sizes, game.drinks) == ([3, 3, 2], [0, 4, 0])


class TestDrinks:
    @pytest.mark.parametrize(
        ("card", "drinks", "shots"),
        [("red-9", [0, 0], [0, 0]), ("blue-7", [1, 0], [0, 0]), ("red-7", [0, 0], [1, 0])],
    )
    def test_whoever_is_matched_drinks(self, card, drinks, shots):
        game = last_card(["red-7 green-1 green-2", "red-9 blue-7 red-7"], "red-5")
        after(game, "red-7", card)
        assert (game.drinks, game.shots) == (drinks, shots)

    def test_one_can_match_oneself(self):
        game = last_card(["red-skip red-skip green-1 green-2", "blue-1"], "red-5")
        assert after(game, "red-skip", "red-skip").shots == [1, 0]

    def test_nobody_laid_the_starter(self):
        game = after(last_card(["red-5 green-1 green-2", "blue-1"], "red-5"), "red-5")
        assert game.drinks == game.shots == [0, 0]

    @pytest.mark.parametrize(
        ("rules", "drinks", "cards"),
        [
            ({}, [0, 1, 1], 1),
            ({"forget_call": 1}, [1, 0, 0], 3),
            ({"forget_call": 1, "catch_call": 0}, [0, 0, 0], 1),
            ({"forget_call": 1, "drinks": False}, [0, 0, 0], 3),
        ],
    )
    def test_the_call(self, rules, drinks, cards):
        game = after(last_card(["red-1 red-2", "blue-1", "blue-2"], "red-5", rules), "red-1")
        assert (game.drinks, len(game.hands[0])) == (drinks, cards)

    def test_calls_are_forgotten_and_caught_at_their_rates(self):
        rules, events = load_rules("last-card", forget_call=0.3, catch_call=0.8), Counter()
        for seed in range(600):
            game = Game.from_position(["red-1 red-2", "blue-1"], "red-5", game=rules, seed=seed)
            events.update(event.kind for event in after(game, "red-1").history)
        assert events["forgot"] / 600 == pytest.approx(0.3, abs=0.06)
        assert events["caught"] / events["forgot"] == pytest.approx(0.8, abs=0.09)

    def test_a_rule_holds_from_the_next_card_and_is_picked_once(self):
        hands = ["red-7 red-1 red-2 red-3", "blue-7 blue-1 blue-2", "green-1 green-2"]
        game = after(last_card(hands, "red-5", {"make_a_rule": "7"}), "red-7")
        sevens, *others = game.rules.rule_menu
        assert (game.view().decision, game.legal_moves) == ("pick_rule", [sevens, *others])
        assert after(game, sevens).drinks == [0, 0, 0]
        after(game, "blue-7")
        assert (game.drinks, game.legal_moves) == ([1, 1, 0], others)
        assert game.view().table_rules == [sevens]


class TestTheDeal:
    def test_a_stock_of_wilds_is_dealt_again(self):
        """Four of the 52 cards aren't wild, so most deals leave none of them to turn up."""
        deck = [{"face": "8", "copies": 12, "wild": True}, {"face": "5"}]
        for seed in range(20):
            game = Game(players=5, seed=seed, rules={"hand_size": 10, "deck": deck})
            assert (game.view().top.face, game.view().hand_sizes) == ("5", [10] * 5)
            assert sum(event.kind == "dealt" for event in game.history) == 50

    def test_a_wild_starter_is_put_back_and_does_nothing(self):
        rules = load_rules("last-card", starter_acts=False, deck={"drink-4-wild": {"copies": 200}})
        for seed in range(20):
            game = Game(rules, seed=seed)
            view = game.view()
            assert not view.top.is_wild
            assert (view.seat, view.hand_sizes, view.drinks) == (0, [7, 7], [0, 0])
            assert (card_count(game), view.discards) == (304, [])

    @pytest.mark.parametrize(("acts", "seat", "cards"), [(False, 0, 7), (True, 1, 11)])
    def test_a_named_starter(self, acts, seat, cards):
        deck = [{"face": "wild", "copies": 30, "suited": False, "wild": True, "draw": 4}]
        rules = {"deck": deck, "wild_starter": "named", "starter_acts": acts}
        game = Game("last-card", 3, seed=0, rules=rules)
        assert (game.seat, game.view().decision, game.view().suit) == (0, "name_suit", None)
        after(game, "blue")
        assert (game.seat, len(game.hands[0]), game.view().suit) == (seat, cards, "blue")

    @pytest.mark.parametrize(("players", "cards"), [(6, 108), (7, 216), (12, 216), (13, 324)])
    def test_a_deck_for_every_six_players(self, players, cards):
        assert card_count(Game("last-card", players, seed=0)) == cards

    def test_fifteen_players_on_one_deck(self):
        for seed in range(3):
            game = Game("last-card", 15, seed=seed, rules={"decks": 1, "max_turns": 200})
            assert game.view().stock_size == 2
            assert all(card_count(game) == 108 for _ in lockstep(game, at_random(seed)))

    def test_the_seed_alone_decides_the_cards(self):
        script = (
            "import random, numpy, cardsim; random.seed(9); numpy.random.seed(9);"
            "print(cardsim.Game(seed=0, deal=3).transcript())"
        )
        environment = os.environ | {"PYTHONHASHSEED": "9"}
        printed = subprocess.check_output(
            [sys.executable, "-c", script], env=environment, text=True
        )
        assert printed.strip() == Game(seed=0, deal=3).transcript()
        assert Game(seed=1, deal=3).hands != Game(seed=0, deal=3).hands != Game(seed=0).hands

    def test_a_drawn_seed_is_shown_and_repeats_the_game(self):
        game = Game()
        assert f"seed {game.seed}" in repr(game)
        assert Game(seed=game.seed).hands == game.hands


class TestTheEnd:
    def test_the_seat_that_goes_out_wins_the_other_hands(self):
        game = after(eights(["8C KD", "AS 7D", "5C"], "5H", seat=2), "5C")
        assert (game.outcome, game.winner, game.scores) == ("won", 2, [0, 0, 68])

    def test_a_last_wild_names_no_suit(self):
        game = after(eights(["8S", "2C"], "5H"), "8S")
        assert (game.is_over, game.legal_moves, game.view().decision) == (True, [], None)
        with pytest.raises(CardsimError, match="The game is over"):
            game.step("clubs")

    @pytest.mark.parametrize("stacking", [False, True])
    @pytest.mark.parametrize(("acts", "points", "drinks"), [(True, 10, 2), (False, 1, 0)])
    def test_the_last_card_acts_before_the_score(self, acts, points, drinks, stacking):
        rules = {"last_card_acts": acts, "stacking": stacking}
        game = after(last_card(["red-d2", "blue-1"], "red-5", rules, stock="r4 r5"), "red-d2")
        assert (game.scores, game.drinks) == ([points, 0], [0, drinks])

    def test_blocked_when_all_pass_in_a_row(self):
        game = eights(["KD", "2C", "3C"], "5H", {"refill": "never"}, rest="discards")
        assert not after(game, "pass", "pass").is_over
        after(game, "pass")
        assert (game.outcome, game.winner, game.scores) == ("blocked", None, [0, 0, 0])

    def test_capped(self):
        game = finish(Game(seed=0, rules={"max_turns": 1}))
        assert (game.outcome, game.winner, game.scores, game.turns) == ("capped", None, [0, 0], 1)

    def test_going_out_on_the_last_turn_wins(self):
        assert after(eights(["5C", "2C"], "5H", {"max_turns": 1}), "5C").outcome == "won"

    def test_an_endless_loop_is_capped(self):
        """A wild that is the only playable card comes back with each refill."""
        deck = [{"face": "5"}, {"face": "8", "copies": 2, "suited": False, "wild": True}]
        rules = {"deck": deck, "hand_size": 1, "max_turns": 50}
        game = eights(["5C 5D", "5H 5S 8"], "8", rules, suit="hearts")
        while not game.is_over:
            lacking = "spades" if game.seat else "clubs"
            game.step(lacking if game.view().decision == "name_suit" else game.legal_moves[-1])
        assert (game.outcome, game.turns) == ("capped", 50)


class TestMatches:
    def test_only_the_score_carries_over(self):
        for seed in range(8):
            game = Game.from_position(["8S", "KC", "2C"], "5H", rules={"hands": 2}, seed=seed)
            view = after(game, "8S").view()
            assert (view.suit, view.seat, view.turn) == (view.top.suit, 1, 1)
            assert (view.scores, view.hand_sizes, view.discards) == ([12, 0, 0], [5, 5, 5], [])
            assert view.history[0].kind == "deal"

    def test_a_target_ends_the_match_as_soon_as_it_is_reached(self):
        assert after(eights(["5C", "KC"], "5H", {"target": 10}), "5C").winner == 0
        assert not after(eights(["5C", "KC"], "5H", {"target": 11}), "5C").is_over

    def test_a_tie_plays_on_until_max_hands(self):
        game = finish(Game(seed=0, rules={"hands": 2, "max_hands": 5, "max_turns": 1}))
        assert (game.outcome, game.winner, game.turns) == ("capped", None, 5)
        assert [event.seat for event in game.history if event.kind == "deal"] == [0, 1, 0, 1, 0]
        assert game.transcript().endswith("The match is capped. Points: Seat 0 0, Seat 1 0.")


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ({"hands": ["KH KH", "2C"]}, "has KH 2 times, but the deck has only 1"),
        ({"stock": "5H"}, "has 5H 2 times"),
        ({"discards": "2C"}, "has 2C 2 times"),
        ({"hands": ["KX", "2C"]}, "Unknown card 'KX'"),
        ({"hands": ["KH", ""]}, "Every hand needs a card"),
        ({"hands": "KH 2C"}, "a hand for each seat"),
        ({"hands": ["KH"]}, "2 to 5 players, not 1"),
        ({"hands": ["KH", 7]}, "Write cards as text"),
        ({"top": "5H 6H"}, "top must be one card, not 2"),
        ({"top": "8H"}, "is wild. Give the suit in force"),
        ({"top": "8H", "suit": "hearst"}, "Did you mean 'hearts'"),
        ({"suit": "clubs"}, "the suit in force is hearts, not clubs"),
        ({"seat": 2}, "seat must be a whole number from 0 to 1"),
        ({"direction": 0}, "direction must be 1 or -1"),
        ({"rest": "bin"}, "Use: stock, discards"),
        ({"seed": -1}, "seed must be a whole number"),
    ],
)
def test_a_bad_position_is_refused(position, message):
    with pytest.raises(CardsimError, match=message):
        Game.from_position(**{"hands": ["KH", "2C"], "top": "5H"} | position)


@pytest.mark.parametrize("players", [1, 6, 2.5, "two", None, True, [2]])
def test_a_bad_table_is_refused(players):
    with pytest.raises(CardsimError, match="crazy-eights is for 2 to 5 players"):
        Game(players=players)


class TestViews:
    def test_what_a_seat_sees(self):
        game = eights(["KD 3S", "2C 9H"], "5H", stock="4C 5S", discards="AS AD")
        view = after(game, "draw", "draw", "5S").view(0)
        assert (spell(view.hand), spell(view.discards)) == ("3S 4C KD", "AD AS 5H")
        assert (str(view.top), view.suit, view.hand_sizes) == ("5S", "spades", [3, 2])
        assert (view.stock_size, len(view.unseen), view.turn, view.next_seat) == (43, 45, 2, 1)
        assert set(game.hands[1]) < set(view.unseen)

    def test_only_the_mover_has_moves(self):
        game = eights(["5C", "5D"], "5H")
        assert (game.view(0).decision, spell(game.view(0).playable)) == ("play", "5C")
        assert (game.view(1).decision, game.view(1).legal_moves) == (None, [])

    def test_a_history_hides_the_cards_of_others(self):
        game = after(eights(["KD", "2C"], "5H", stock="4C"), "draw")
        seen = [(event.kind, event.seat, str(event.card)) for event in game.view(1).history[1:]]
        assert seen == [
            ("dealt", 0, "None"), ("dealt", 1, "2C"), ("starter", None, "5H"), ("draw", 0, "None"),
        ]  # fmt: skip
        assert str(game.view(0).history[-1].card) == "4C"

    def test_a_view_stays_as_it_was_taken(self):
        game = eights(["5C 5D", "2C"], "5H")
        view = game.view()
        game.step("5C")
        assert (spell(view.hand), str(view.top), view.seat) == ("5C 5D", "5H", 0)

    def test_a_seat_that_is_not_there(self):
        with pytest.raises(CardsimError, match="seat must be a whole number from 0 to 1, not -1"):
            Game(seed=0).view(-1)


@pytest.mark.parametrize("duplicate", [Game.copy, copy.copy, copy.deepcopy])
def test_a_copy_goes_its_own_way_with_the_same_cards(duplicate):
    game, choose = Game("last-card", 3, seed=4, rules={"forget_call": 0.5}), at_random(0)
    for _ in range(10):
        game.step(choose(game))
    game.view().rng.random()
    twin, so_far = duplicate(game), game.transcript()
    assert twin.view().rng.random() == game.view().rng.random()
    finish(twin)
    assert (game.is_over, game.transcript()) == (False, so_far)
    assert finish(game).transcript() == twin.transcript()


@pytest.mark.parametrize("preset", PRESETS)
def test_golden_transcript(preset):
    """A change here changes every seeded result. CARDSIM_REWRITE_TRANSCRIPTS=1 accepts it."""
    game = Game(preset, 3, seed=1, rules={"hand_size": 4})
    rng = random.Random(1)
    while not game.is_over:
        game.step(game.legal_moves[int(rng.random() * len(game.legal_moves))])
    path = TRANSCRIPTS / f"{preset}.txt"
    if os.environ.get("CARDSIM_REWRITE_TRANSCRIPTS"):
        path.write_text(game.transcript() + "\n")
    assert game.transcript() + "\n" == path.read_text()


def test_a_long_game_keeps_its_whole_history():
    rules = {"voluntary_draw": True, "draw_limit": 1, "play_drawn": "may", "hands": 40}
    game = Game("last-card", 15, seed=0, rules=rules | {"max_hands": 40, "max_turns": 2})
    while not game.is_over:
        game.step(game.legal_moves[-1])
    kinds = Counter(event.kind for event in game.history)
    assert (kinds["dealt"], kinds["pass"], kinds["end"]) == (40 * 15 * 7, 80, 40)


def test_names_appear_in_the_transcript_and_are_escaped_in_html():
    game = eights(["5C", "2C"], "5H")
    game.names = ["<Ann>", "Bo"]
    assert after(game, "5C").transcript().endswith("<Ann> wins and scores 2.")
    assert "&lt;Ann&gt; wins" in game._repr_html_()
    assert "<Ann>" not in game._repr_html_()


@pytest.mark.parametrize(("preset", "word"), [("last-card", "drinky"), ("uno", "UNO")])
def test_the_call_is_drinky_only_where_drinks_are_counted(preset, word):
    rules = {"forget_call": 1e-9}
    game = Game.from_position(["red-1 red-2", "blue-1"], "red-5", game=preset, rules=rules, seed=1)
    game.step("red-1")
    assert f'Seat 0 calls "{word}".' in game.transcript()


@pytest.mark.parametrize("name", ["crazy-eights", "uno-party", "makao"])
def test_a_history_is_the_same_whenever_it_is_read(name):
    rules = {"hands": 2, "max_hands": 3, "max_turns": 150}
    eager, lazy = (cardsim.Game(name, 3, seed=4, rules=rules) for _ in range(2))
    rng, copies = random.Random(0), []
    while not eager.is_over:
        copies.append((lazy.copy(), eager.history, eager.view().history))
        eager.step(move := rng.choice(eager.legal_moves))
        lazy.step(move)
    assert lazy.history == eager.history and lazy.transcript() == eager.transcript()
    for twin, whole, seen in copies[::7]:
        assert (twin.history, twin.view().history) == (whole, seen)


@pytest.mark.parametrize("name", ["crazy-eights", "uno-party", "makao"])
def test_a_key_stands_for_what_a_seat_knows(name):
    game, rng, keys = cardsim.Game(name, 3, seed=2), random.Random(0), []
    while not game.is_over:
        view = game.view()
        imagined = cardsim.Game.from_view(view, seed=len(keys)).view()
        assert view == game.view() == imagined and len({view, imagined}) == 1
        assert view != game.view((view.seat + 1) % 3)
        keys.append(view.key)
        game.step(rng.choice(view.legal_moves))
    assert len(set(keys)) == len(keys)


def test_a_position_has_one_key_in_a_run_and_in_a_game():
    seen = set()

    @cardsim.agent
    def first(view):
        seen.add(view.key)
        return view.playable[0]

    cardsim.simulate(first, first, game="uno-party", games=400, seed=1, workers=1)
    game = cardsim.Game("uno-party", seed=1, deal=399)
    while not game.is_over:
        view, known = game.view(), game.view().key in seen
        assert known or view.decision != "play" or len(view.legal_moves) == 1
        game.step(first(view))


def test_a_view_that_is_kept_does_not_show_how_the_game_went_on():
    game, kept = Game("uno", seed=1, rules={"hands": 2}), []
    while not game.is_over:
        kept.append((game.view(), game.view().history))
        game.step(game.legal_moves[0])
    assert all(view.history == then for view, then in kept)
    assert pickle.loads(pickle.dumps(kept[9][0])).history == kept[9][1]
