"""Naming agents, their parameters, and their files."""

import functools
import pickle
from pathlib import Path

import numpy as np
import pytest

import cardsim
from cardsim import AgentError, CardsimError, Game, load_agent

NTH = """
    @cardsim.agent
    def nth(view, n=0, loud=False, word="a"):
        '''Plays the nth card, at the café.'''
        return view.playable[n]
"""


def move_of(agent):
    return str(load_agent(agent)(Game.from_position(["2H 3H 4H", "KS"], "5H").view()))


@pytest.mark.parametrize(
    ("spec", "name", "changed"),
    [
        ("heuristic(hold_wilds=2)", "heuristic(hold_wilds=2)", {"hold_wilds": 2}),
        (" Heuristic ( voids = -1.5, ) ", "heuristic(voids=-1.5)", {"voids": -1.5}),
        ("heuristic(voids=0, name='deaf')", "deaf", {"voids": 0}),
        ("heuristic()", "heuristic", {}),
        ("Save_The_Eight", "save-the-eight", {}),
        ("a.py", "nth", {}),
        ("a.py:nth(n=1)", "nth(n=1)", {"n": 1}),
        ("a.py(loud=yes, word=b)", "nth(loud=True, word='b')", {"loud": True, "word": "b"}),
        ("greedy (1).py(n=1)", "nth(n=1)", {"n": 1}),
        ("random (copy)/a b.py", "nth", {}),
    ],
)
def test_specs(spec, name, changed, write):
    for file in ("a.py", "greedy (1).py", "random (copy)/a b.py"):
        write(file, NTH)
    agent = load_agent(spec)
    assert agent.name == name
    assert agent.parameters.items() >= changed.items()
    twin = pickle.loads(pickle.dumps(agent))
    assert (twin.name, twin.parameters) == (name, agent.parameters)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("heurstic", "Did you mean 'heuristic'"),
        ("", "Unknown agent"),
        ("heuristic(hold_wild=2)", "Did you mean 'hold_wilds'"),
        ("heuristic(hold_wilds=many)", "should be a number"),
        ("heuristic(hold_wilds=1e999)", "should be a number"),
        ("heuristic(2)", "Can't read the parameters"),
        ("heuristic(voids=1", "Can't read the parameters"),
        ("heuristic(voids=1, voids=2)", "Can't read the parameters"),
        ("heuristic(voids=print(1))", "Can't read the parameters"),
        ("heuristic(name='')", "printable"),
        ("random(x=1)", "has no parameters"),
        ("a.py(loud=3)", "True or False"),
        ("a.py(word=3)", "should be text"),
        ("a.py:nht", "a.py: Unknown agent 'nht'. Did you mean 'nth'"),
        ("b.py", "Can't read 'b.py'"),
        (".", "is a folder"),
        ("x" * 3000, "limited"),
    ],
)
def test_bad_specs_get_one_line(spec, message, write):
    write("a.py", NTH)
    with pytest.raises(CardsimError, match=message) as caught:
        load_agent(spec)
    assert "\n" not in str(caught.value)


def test_one_agent_enters_twice_with_other_parameters(write):
    write("a.py", NTH)
    entered = ["a.py(n=-1)", "a.py", "a.py", "heuristic(hold_wilds=2)", "heuristic"]
    names = set(cardsim.tournament(entered, games=2, seed=1).standings["agent"])
    assert names == {"nth(n=-1)", "nth", "nth #2", "heuristic(hold_wilds=2)", "heuristic"}
    assert [move_of(spec) for spec in entered[:2]] == ["4H", "2H"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_loads_however_it_was_saved(encoding, newline, write):
    path = Path(write("a.py", NTH))
    path.write_text(path.read_text("utf-8"), encoding, newline=newline)
    assert load_agent(path).description == "Plays the nth card, at the café."
    assert move_of(path) == "2H"


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig"])
def test_a_file_may_declare_its_coding_even_if_it_was_since_saved_as_utf_8(encoding, write):
    path = Path(write("a.py", NTH))
    path.write_text(f"# coding: latin-1\n{path.read_text('utf-8')}", encoding, newline="\r\n")
    assert load_agent(path).description == "Plays the nth card, at the café."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_so_does_the_helper_that_it_imports(encoding, write):
    Path("saved_oddly.py").write_text(f"N = 1  # {encoding}\n", encoding, newline="\r\n")
    write("a.py", "from saved_oddly import N\nnth = cardsim.agent(lambda view: view.playable[N])")
    assert move_of("a.py") == "3H"


def test_edits_to_a_file_and_to_its_helpers_are_noticed(write):
    write("a.py", "from outer_helper import N\nnth = cardsim.agent(lambda view: view.playable[N])")
    write("outer_helper.py", "from inner_helper import N")
    digests = set()
    for n, card in enumerate(["2H", "3H", "4H"]):
        write("inner_helper.py", f"N = {n}")
        assert move_of("a.py") == card
        digests.add(load_agent("a.py")._digest())
    assert len(digests) == 3


def test_a_named_function_or_class_needs_no_decorator(write):
    write("a.py", "def f(view): return view.playable[1]\nclass C: play = staticmethod(f)")
    assert move_of("a.py:f") == move_of("a.py:C") == "3H"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(view) return 1", r"a.py doesn't load: SyntaxError.*line 2.*Mend the file"),
        ("import not_installed", r"(?s)No module named 'not_installed'.*a.py\", line 2"),
        ("raise SystemExit(3)", "doesn't load: SystemExit: 3"),
        ("def f(view): pass", "has no agent. Put @cardsim.agent"),
        ("f, g = cardsim.agent(lambda v: 1), cardsim.agent(lambda v: 2)", "Write a.py:f"),
        ("@cardsim.agent\ndef f(): pass", r"f should take \(view\)"),
        ("@cardsim.compiled_agent\ndef f(view): pass", r"f should take \(view, rules\)"),
        ("@cardsim.agent\nclass C: pass", r"needs a method play\(self, view\)"),
        ("@cardsim.agent('bold')\ndef f(view): pass", 'Name one by name="..."'),
    ],
)
def test_a_file_that_does_not_load_says_what_to_do(code, message, write):
    with pytest.raises(AgentError, match=message):
        load_agent(write("a.py", code))


class Model:
    def __init__(self, weight):
        self.weights = np.full(3, weight)

    def predict(self, observations, masks):
        return masks.argmax(axis=1)


def test_an_agent_without_a_file_is_known_by_its_code_and_data():
    def nth(n):
        return cardsim.agent(lambda view: view.playable[n])

    def trained(weight):
        return cardsim.policy_agent(Model(weight).predict)

    def partly_applied(n):
        return cardsim.agent(functools.partial(lambda k, view: view.playable[k], n))

    for make in (nth, trained, partly_applied):
        assert make(0)._digest() == make(0)._digest() != make(1)._digest()
