"""The command line: thin layers over the Python API. Nothing heavy is imported until needed."""

import contextlib
import gc
import io
import os
import sys
from typing import Annotated, NoReturn

import typer

import cardsim
from cardsim.agents import lookout
from cardsim.cli import agents, coaching, runs
from cardsim.support.errors import CardsimError, frames_on_a_crash

app = typer.Typer(
    name="cardsim",
    help="Strategy research on shedding card games: Crazy Eights, UNO and their family.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    runs.simulate, runs.compare, runs.tournament, runs.league, runs.run, runs.assess,
    runs.report, runs.replay, agents.agents, agents.rules, agents.check,
    agents.train, agents.tune, agents.exploit,
    coaching.guide, coaching.tips, coaching.review, coaching.advise, coaching.play,
):  # fmt: skip
    app.command()(command)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version or not context.invoked_subcommand:
        print(f"cardsim {cardsim.__version__}" if version else context.get_help())
        raise typer.Exit


def run_command(arguments: list[str] | None = None) -> int:
    """Run a command, and return its exit status.

    Only when it reads the arguments itself does Typer expand `*.py`, which Windows leaves to it.
    """
    try:
        status = int(app(arguments, prog_name="cardsim", standalone_mode=False) or 0)
        sys.stdout.flush()
        return status
    except CardsimError as error:
        message, status = str(error), 1 if isinstance(error, cardsim.AgentError) else 2
    except MemoryError:
        message, status = "Out of memory. Use a smaller batch size, or fewer workers.", 1
    except BrokenPipeError:
        raise
    except OSError as error:
        message, status = f"{error.filename or 'Input or output'}: {error.strerror or error}.", 1
    except Exception as error:
        if not hasattr(error, "format_message"):  # Typer's errors of usage have no public class.
            raise
        message, status = f"{error.format_message().rstrip('.')}. See --help.".replace("?.", "?"), 2
    print(f"cardsim: {message}", file=sys.stderr)
    return status


def _keep_stdout_for_results() -> None:
    """Send to stderr whatever an agent's child processes or C code write to standard output."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stderr:
        results = os.dup(1)
        os.dup2(2, 1)
        sys.stdout = open(results, "w", encoding=sys.stdout.encoding, errors=sys.stdout.errors)  # noqa: SIM115


def _fix_the_order_of_sets() -> None:
    """Start again with a fixed hash seed, so that an agent that goes by a set's order repeats.

    Python takes that seed only as it starts, and on Windows a process can't be replaced.
    """
    program = sys.orig_argv[-len(sys.argv) :][0]  # Another program may have called `main`.
    is_the_command = os.path.basename(program) == "cardsim"
    if is_the_command and os.name == "posix" and "PYTHONHASHSEED" not in os.environ:
        os.environ["PYTHONHASHSEED"] = "0"
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def main() -> NoReturn:
    _fix_the_order_of_sets()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console may lack letters in users' names.
            stream.reconfigure(errors="backslashreplace")
    _keep_stdout_for_results()
    try:
        with frames_on_a_crash():
            status = run_command()
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except BrokenPipeError:
        os._exit(141)
    if status == 130:
        starts_afresh = {"tune", "guide", "replay", "play"} & {*sys.argv[1:2]}
        resumes = not starts_afresh and any(word.startswith("--out") for word in sys.argv)
        resumes |= "league" in sys.argv[1:2]
        with contextlib.suppress(OSError):
            advice = " The same command goes on from here." if resumes else ""
            stuck = "".join(f" {sentence}" for sentence in lookout.whereabouts())
            print(f"cardsim: Stopped.{stuck}{advice}", file=sys.stderr, flush=True)
        os._exit(status)  # Without waiting for threads that are inside a kernel.
    try:
        sys.stdout.flush()
    except OSError:  # Already reported, and Python would report it again.
        os._exit(status)
    sys.stdout = sys.stderr  # An agent may have left something to print on the way out.
    gc.freeze()  # Spares a last collection over Numba's and pandas' many objects.
    sys.exit(status)
