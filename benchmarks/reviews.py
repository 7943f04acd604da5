"""What a review takes, beside a comparison: in time, and for a slow agent in games."""

import cardsim
from benchmarks.timing import figure, goal, one_core, seconds

SEARCH_GAMES = 400


@cardsim.agent
def hoarder(view: cardsim.View) -> cardsim.Card:
    """The README's agent."""
    plain = [card for card in view.playable if not card.is_wild]
    return view.rng.choice(plain or view.playable)


def reviews(_: str | None) -> None:
    for rival in ("learned", "random"):
        _time_against(rival)
    compared = cardsim.compare("search", "learned", games=SEARCH_GAMES, seed=1, progress=False)
    reviewed = cardsim.review("search", games=SEARCH_GAMES, seed=1, progress=False)
    widths = [100 * (each.high - each.low) for each in (compared, reviewed)]
    figure(f"search, {SEARCH_GAMES} games: width of compare's interval", widths[0], "points")
    figure(f"search, {SEARCH_GAMES} games: width of review's interval", widths[1], "points")
    goal("games for the same width, review / compare", (widths[1] / widths[0]) ** 2, most=0.25)


def _time_against(rival: str) -> None:
    def compare() -> None:
        str(cardsim.compare(hoarder, rival, seed=1, workers=1, progress=False))

    def review() -> None:
        str(cardsim.review(hoarder, against=rival, seed=1, workers=1, progress=False))

    with one_core():
        turns = [(seconds(compare), seconds(review)) for _ in range(4)]
    comparing, reviewing = map(min, zip(*turns, strict=True))
    figure(f"review of the README's agent against {rival}", reviewing, "s")
    goal(f"review / compare, against {rival}", reviewing / comparing, most=5)
