"""`check` finds each kind of fault. Hangs and crashes are in test_isolation."""

import json

import pytest

import cardsim

FAULTS = {
    "illegal": ("def f(view): return view.hand[0]", "which is not a legal move"),
    "raises at large tables": (
        "def f(view): return view.playable[0 if view.players < 5 else 99]",
        "5 players), f raised IndexError",
    ),
    "illegal under a house rule": (
        "def f(view): return 'pass' if view.debt else view.playable[0]",
        "Rule changes: ",
    ),
    "has one generator for all games": (
        "import random\nrng = random.Random(1)\ndef f(view): return rng.choice(view.playable)",
        "doesn't repeat",
    ),
    "keeps its memory in the class": (
        """
        class f:
            seen = set()
            def play(self, view):
                self.seen.add(view.top)
                return min(view.playable, key=self.seen.__contains__)
        """,
        "doesn't repeat",
    ),
    "does not load": ("f = ", "doesn't load"),
}


@pytest.mark.parametrize(("code", "words"), FAULTS.values(), ids=FAULTS)
def test_it_reports_a_fault_once(code, words, write):
    (found,) = cardsim.check(f"{write('a.py', code)}:f", games=6, move_timeout=None)
    (problem,) = found.problems
    assert words in problem
    assert not found.passed
    assert str(found).startswith("a.py:f: FAILED\n  ")


def test_a_file_that_is_sound_is_not_run_again_for_each_table(write, capsys):
    write("a.py", "print('loading')\nf = cardsim.agent(lambda view: view.playable[0])")
    (found,) = cardsim.check(["a.py"], game="crazy-eights", games=2, move_timeout=None)
    assert (found.passed, found.tables) == (True, 7)
    assert capsys.readouterr().out.count("loading") <= 2


def test_it_needs_an_agent():
    with pytest.raises(cardsim.CardsimError, match="Name an agent"):
        cardsim.check()


def test_the_command_takes_a_folder_and_fails_if_any_agent_does(cli, write):
    write("class/ann.py", "f = cardsim.agent(lambda view: print('hm') or view.playable[0])")
    write("class/bob.py", "@cardsim.agent\ndef f(view): raise KeyboardInterrupt")
    write("class/_shared.py", "")
    ran = cli("check", "class", "--game", "uno", "--games", 2, "--json")
    found = [(each["agent"], each["passed"]) for each in json.loads(ran.out)["agents"]]
    assert (ran.status, found) == (1, [("ann", True), ("bob", False)])
