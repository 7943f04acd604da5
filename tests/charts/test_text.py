from hypothesis import given, strategies as st

from cardsim.charts import text

NAMES = st.text("ab -_(=,", min_size=1, max_size=200)


@given(NAMES, st.integers(1, 40))
def test_wrapping_loses_nothing_and_keeps_to_its_width(name, width):
    lines = text.wrap(name, width)
    assert "".join(lines).replace(" ", "") == name.replace(" ", "")
    assert max(map(len, lines)) <= width


@given(st.lists(NAMES, unique=True, max_size=5), st.integers(4, 30))
def test_labels_are_short_and_stay_distinct(names, width):
    labels = text.labels([f"{'x' * 50}{name}{'y' * 50}" for name in names], width)
    assert len(set(labels)) == len(names)
    assert all(label.count("\n") < 3 for label in labels)


def test_figures_have_the_digits_that_their_error_justifies():
    assert [text.digits_for(error) for error in (12, 1.4, 0.6, 0.13)] == [0, 1, 1, 2]
    assert text.figure(-0.00001, 1, percent=True) == "0.0%"
    assert text.figure(0.071, 1, percent=True, signed=True) == "+7.1%"


def test_a_name_breaks_at_punctuation_and_never_within_a_number():
    assert text.wrap("heuristic(suit_length=-0.125)", 26) == ["heuristic(suit_length=", "-0.125)"]
    assert text.wrap("class/save-the-eight", 12) == ["class/save-", "the-eight"]
