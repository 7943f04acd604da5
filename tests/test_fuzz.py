"""Whatever our parsers are given, only `CardsimError` comes out, within a cap on time and memory.

CARDSIM_FUZZ sets the number of examples for each parser, and makes them random.
"""

import contextlib
import copy
import io
import json
import os
import signal
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings, strategies as st

import cardsim
from cardsim import CardsimError
from cardsim.migrations.networks import RELEASED_WEIGHTS
from cardsim.rules import Rules, parse_options
from cardsim.rules.options import pack_of
from cardsim.runs.planning.builder import build_plan
from cardsim.runs.planning.entrants import AgentLoader
from cardsim.studies.file import Study, read_study
from tests.running import blank_pages, csv_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux")

CPU_SECONDS = 10
SPARE_BYTES = 1 << 30

fuzz = settings(
    max_examples=int(os.environ.get("CARDSIM_FUZZ", 40)),
    derandomize="CARDSIM_FUZZ" not in os.environ,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    """A folder with a stored study in it. Whatever must be compiled is, outside the caps."""
    with contextlib.chdir(tmp_path_factory.mktemp("fuzz")), pytest.MonkeyPatch.context() as patch:
        blank_pages(patch)
        study = {"agents": ["greedy", "random"], "sweep": {"drinks": [False, True]}}
        cardsim.run(study, games=70, seed=1, out="run")
        str(cardsim.Game.from_position(["2C", "3C"], "4C").view())
        yield {path: path.read_bytes() for path in Path("run").rglob("*.*")}


class TooSlow(BaseException):
    pass


@contextlib.contextmanager
def capped():
    import resource

    def too_slow(*_):
        raise TooSlow

    limits = resource.getrlimit(resource.RLIMIT_DATA)
    in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (in_use + SPARE_BYTES, limits[1]))
    handler = signal.signal(signal.SIGVTALRM, too_slow)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
        resource.setrlimit(resource.RLIMIT_DATA, limits)


@contextlib.contextmanager
def read_or_refused():
    with capped(), contextlib.suppress(CardsimError):
        yield


def mostly_accepted(*strategies):
    """Makes a test that also fails unless most inputs get through to its end."""

    def decorate(check):
        def test():
            accepted = []

            @fuzz
            @given(st.tuples(*strategies))
            def attempt(arguments):
                accepted.append(False)
                with read_or_refused():
                    check(*arguments)
                    accepted[-1] = True

            attempt()
            assert sum(accepted) > len(accepted) / 2

        return test

    return decorate


def mostly(valid, junk):
    return st.sampled_from([valid] * 11 + [junk]).flatmap(lambda chosen: chosen)


def some_of(**values):
    """A table with some of these keys, each with one of its values."""
    return st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in values.items()})


def pieces(words):
    """Text made of these words and of stray characters."""
    stray = st.characters(exclude_characters="/\\~")  # No path leads out of the test's folder.
    return st.lists(st.sampled_from(words) | stray, max_size=8).map("".join)


OPTIONS = list(Rules.model_fields)
FACE_KEYS = ["face", "copies", "points", "suited", "wild", "draw", "when", "card", "who", "8", "Q"]
WORDS = [
    "", " ", "none", "yes", "uno", "drinky", "random", "heuristic", "heuristic.hold_wilds", "7",
    "wild", "hearts", "played", "drawn", "may", "simulate", "compare", "points", "drinks", "x.toml",
    "x.py", "x.json", "run", "nan", "1e3", "-", ".", ",", "\0",
]  # fmt: skip
CARDS = pieces(
    ["8S", "10", "k", "♠", " ", " ", ",", "2c ", "5h ", "red", "wild", "draw", "4", "of"]
)
SCALARS = st.one_of(
    st.integers(-1, 8),
    st.sampled_from([2**31, 2**63, 10**30, 10**400, 1e308, float("nan"), float("inf"), 0.5]),
    st.booleans(),
    st.sampled_from(WORDS),
    pieces(WORDS),
)
KEYS = st.sampled_from(OPTIONS + FACE_KEYS + WORDS + list(Study.model_fields))
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


def toml(value):
    if isinstance(value, dict):
        return f"{{{', '.join(f'{toml(k)} = {toml(v)}' for k, v in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)


def written(name, table):
    text = "\n".join(f"{toml(key)} = {toml(value)}" for key, value in table.items())
    Path(name).write_bytes(text.encode(errors="surrogatepass"))
    return name


def tables(keys, values=VALUES):
    return st.dictionaries(st.sampled_from(keys), values, max_size=2)


def plan(study):
    request = read_study(study, {})
    return build_plan(request, 1, AgentLoader(request))[0]


@fuzz
@given(CARDS, st.sampled_from(["crazy-eights", "uno"]))
def test_cards(text, game):
    pack = pack_of(cardsim.load_rules(game))
    with read_or_refused():
        cards = pack.parse(text)
        assert pack.parse(map(str, cards)) == cards


HANDS = ["2C", "3D 8H", "KS QS", "10♠, j♦ 4c", "ace of hearts", "5H 6H 7H 9H"]
POSITION = some_of(
    stock=["2S 3S", "8D"], discards=["4S", "5S 6S"], rest=["stock", "discards"], seat=[0, 1],
    direction=[1, -1], seed=[0, 2**40],
)  # fmt: skip


@mostly_accepted(
    mostly(
        st.lists(st.sampled_from(HANDS), min_size=2, max_size=4, unique=True),
        st.lists(CARDS, max_size=3),
    ),
    mostly(st.sampled_from(["9D", "7c", "queen of clubs"]), CARDS),
    mostly(
        POSITION,
        tables(["suit", "stock", "discards", "rest", "seat", "direction", "seed"], CARDS | VALUES),
    ),
)
def test_positions(hands, top, options):
    game = cardsim.Game.from_position(hands, top, **options)
    assert game.legal_moves and str(game.view())
    assert len(game.view().hand_sizes) == len(hands)


@fuzz
@given(st.lists(st.tuples(st.sampled_from(OPTIONS), VALUES.map(toml) | pieces(WORDS)), max_size=2))
def test_rule_flags(pairs):
    with read_or_refused():
        str(cardsim.load_rules("last-card", **parse_options(map("=".join, pairs))))


def call_with(keywords):
    return f"({', '.join(f'{key}={value!r}' for key, value in keywords.items())})"


@mostly_accepted(
    mostly(
        st.sampled_from(["heuristic", "Heuristic", " heuristic "]),
        pieces(WORDS) | st.sampled_from(["learned", "search", "x.py:f"]),
    ),
    mostly(
        some_of(name=["Ann", "a (b)", "=1", "é"], hold_wilds=[0, -2, 1.5, 1e3]).map(call_with),
        pieces(["(", ")", "=", "**", "'", "name", "1", "-", "[", "{", ","])
        | tables(["name", "hold_wilds", "weights", "self", "view"]).map(call_with),
    ),
)
def test_agents_names(head, call):
    assert cardsim.load_agent(head + call).name


@fuzz
@given(
    tables([*OPTIONS, "preset", "rules"]),
    tables(FACE_KEYS, tables(FACE_KEYS, SCALARS)),
)
def test_game_files(options, deck):
    with read_or_refused():
        str(cardsim.load_rules(written("game.toml", {"preset": "uno", "deck": deck} | options)))


@fuzz
@given(
    st.binary(max_size=30)
    | pieces(["a", "=", "[", "]", '"', "'", "\n", "No"]).map(
        lambda text: text.encode(errors="surrogatepass")
    )
)
def test_any_bytes_as_a_file(data):
    Path("bytes.json").write_bytes(data)
    for read in (cardsim.load_rules, cardsim.load_agent, plan):
        with read_or_refused():
            read("bytes.json")


AXES = [*OPTIONS, "game", "players", "games", "seed", "agents", "rules", "heuristic.hold_wilds"]


STUDY = some_of(
    game=["uno", "Mau-Mau"], players=[2, 3], games=[10, "1e3"], seed=[1], title=["A title"],
    rules=[{"stacking": True}, {"target": 50}], rank_by=["points", "wins"],
)  # fmt: skip
SWEEP = some_of(
    **{"heuristic.hold_wilds": [[0, 1.5]]},
    hand_size=[[3], [4, 5]],
    draw_limit=[[1, "none"]],
    voluntary_draw=[[False, True], ["no", "yes"]],
)


@mostly_accepted(
    mostly(STUDY, tables(list(Study.model_fields))),
    mostly(SWEEP, tables(AXES, st.lists(VALUES, max_size=2))),
    mostly(st.just({}), tables(AXES)),
)
def test_study_files(keys, sweep, baseline):
    table = {"agents": ["heuristic", "random"], "sweep": sweep, "baseline": baseline} | keys
    made = plan(written("study.toml", table))
    assert type(made).model_validate_json(made.model_dump_json()) == made


def mutated(document, steps, value):
    """A copy with one value replaced, or with None removed. `steps` lead to it."""
    document = inner = copy.deepcopy(document)
    for step in steps:
        holder, keys = inner, list(inner) if isinstance(inner, dict) else range(len(inner))
        key = step if isinstance(step, str) else keys[step % len(keys)]
        inner = holder[key]
        if not (isinstance(inner, dict | list) and inner):
            break
    holder[key] = value
    if value is None:
        del holder[key]
    return json.dumps(document)


STEPS = st.lists(st.integers(0, 30), min_size=1, max_size=4)


@fuzz
@given(STEPS, VALUES | st.none())
def test_weights(steps, value):
    document = json.loads((RELEASED_WEIGHTS / "crazy-eights-0.1.json").read_text())
    Path("net.json").write_text(mutated(document, steps, value))
    with read_or_refused():
        cardsim.load_agent("net.json")._digest()


def read_run(home, name, data):
    for path, original in home.items():
        path.write_bytes(data if path.name == name else original)
    with read_or_refused(), np.errstate(all="ignore"):
        result = cardsim.load("run")
        str(result).encode(), json.dumps(result.to_dict(), allow_nan=False)
        csv_files(result)


@fuzz
@given(st.sampled_from([[], ["plan"], ["plan", "cells", 1]]), STEPS, VALUES | st.none())
@example(start=["plan"], steps=["title"], value="\ud800")
@example(start=["plan", "cells", 1], steps=["coordinates", 0], value=[])
@example(start=["plan", "cells", 1], steps=["coordinates"], value={"other": 1})
def test_manifests(home, start, steps, value):
    document = json.loads(home[Path("run/manifest.json")])
    read_run(home, "manifest.json", mutated(document, start + steps, value).encode())


SUMS = Path("run/sums/cell-0001.npz")


@settings(fuzz, max_examples=fuzz.max_examples // 2)
@given(st.integers(0, 10**6), st.binary(max_size=4), st.integers(0, 4))
def test_the_bytes_of_sums(home, offset, new, cut):
    data, offset = home[SUMS], offset % len(home[SUMS])
    read_run(home, SUMS.name, data[:offset] + new + data[offset + cut :])


CHANGES = {
    "negated": lambda array: -array,
    "zeroed": lambda array: array * 0,
    "huge": lambda array: array * 2**55,
    "reversed": lambda array: array[::-1],
    "emptied": lambda array: array[..., :0],
    "widened": lambda array: array.repeat(99, axis=-1),
    "flat": np.ravel,
    "objects": lambda array: array.astype(object),
}


@settings(fuzz, max_examples=fuzz.max_examples // 2)
@given(st.integers(0, 10), st.sampled_from(list(CHANGES)))
def test_the_arrays_of_sums(home, which, change):
    arrays, file = dict(np.load(io.BytesIO(home[SUMS]))), io.BytesIO()
    key = list(arrays)[which]
    np.savez(file, **arrays | {key: CHANGES[change](arrays[key])})
    read_run(home, SUMS.name, file.getvalue())


def file_of(text):
    Path("big.json").write_text(text)
    return "big.json"


def zip_bomb():
    with zipfile.ZipFile(SUMS, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("counts.npy", bytes(20 << 20))
    cardsim.load("run")


HOSTILE = {
    "long cards": lambda: cardsim.Game.from_position(["2C " * 10**6, "3C"], "4C"),
    "many hands": lambda: cardsim.Game.from_position(["2C"] * 10**6, "4C"),
    "many digits": lambda: cardsim.load_rules(**parse_options(["decks=" + "9" * 9000])),
    "hex flag": lambda: cardsim.load_rules(**parse_options([f"decks=[0x{'f' * 9000}]"])),
    "hex in a file": lambda: plan(file_of(f"agents = 'random'\ngame = 0x{'f' * 9000}")),
    "deep flag": lambda: parse_options(["deck=" + "[" * 9000]),
    "long name": lambda: cardsim.load_agent("x.py" * 10**6),
    "deep call": lambda: cardsim.load_agent(f"heuristic(voids={'-' * 1900}1)"),
    "a power": lambda: cardsim.load_agent("heuristic(voids=9**9**9)"),
    "endless file": lambda: cardsim.load_rules("/dev/zero"),
    "large file": lambda: cardsim.load_rules(file_of("#\n" * 10**6)),
    "deep file": lambda: cardsim.load_rules(file_of("a=" + "[\n" * 10**5)),
    "dotted key": lambda: cardsim.load_rules(file_of("a." * 10**5 + "a=1")),
    "open texts": lambda: cardsim.load_rules(file_of('\\"""\n' * 10**5)),
    "open quotes": lambda: cardsim.load_rules(file_of(('"' + '\\"' * 4900 + "\n") * 100)),
    "many faces": lambda: cardsim.load_rules(deck={str(n): {"copies": 1} for n in range(50_000)}),
    "deep weights": lambda: cardsim.load_agent(file_of("[" * 10**6)),
    "many agents": lambda: plan({"agents": ["random"] * 10**5}),
    "large panel": lambda: plan({"agents": ["random"] * 500, "panel": ["greedy"] * 500}),
    "large grid": lambda: plan({"sweep": {option: list(range(999)) for option in OPTIONS}}),
    "many seats": lambda: plan({"agents": "random", "mode": "simulate", "players": 10**12}),
    "zip bomb": zip_bomb,
}


@pytest.mark.parametrize("case", HOSTILE)
def test_hostile_sizes_are_refused(case):
    with capped(), pytest.raises(CardsimError) as caught:
        HOSTILE[case]()
    assert len(str(caught.value)) < 1000
