"""Reading the files that people write, and writing ours safely."""

import contextlib
import io
import json
import logging
import os
import re
import sys
import time
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from cardsim.support.errors import CardsimError, brief

MAX_FILE_BYTES = 1 << 20
MAX_NESTING = 16
PARTIAL = ".partial"
LOCK = ".lock"
PACKAGE = Path(sys.modules["cardsim"].__path__[0])

# A string or a comment, a word that people write for a boolean, or a mark that tells values from
# keys. A string may be left open, or each quote within it would start another search for its end.
_TOKEN = re.compile(
    r"""["]{3}(?:[^"\\]|\\[\s\S]|"(?!""))*+"*+|'{3}(?:[^']|'(?!''))*+'*+"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#[^\n]*+"""
    r"|(?<![\w.-])(true|false|yes|no|none)(?=[ \t]*+(?:[,\]}#\n]|$))|[][=\n]",
    re.IGNORECASE,
)
_SPELLED = {"yes": "true", "no": "false", "none": '"none"'}


def user_path(path: object) -> Path:
    """A path as a user gave it, with `~` for the home folder."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or "\0" in text:
        raise CardsimError(f"{brief(path)} is not a path. Give the path of a file or folder.")
    return Path(os.path.expanduser(text))


def relative_path(path: Path, folder: Path) -> str:
    """A path as seen from a folder, so that the two can move together."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On another drive.
        return path.as_posix()


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Read a plain file of at most `limit` bytes."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise CardsimError(f"{path} is not a file. Give the path of a file.")
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise CardsimError(
            f"Can't read {brief(str(path), 200)}: {reason}. Check the path."
        ) from None
    if len(data) > limit:
        raise CardsimError(f"{path} is over the limit of {limit >> 20} MB. Is it the right file?")
    return data


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """Read text in UTF-8 or UTF-16, with or without a byte-order mark, with any line ends."""
    data = read_bytes(path, limit)
    try:
        return (
            io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read().lstrip("\ufeff")
        )
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CardsimError(f"{path}: line {line} is not UTF-8 text. Save it as UTF-8.") from None


def parse_toml(text: str) -> dict[str, Any]:
    """Read TOML, also with values such as True, YES or no for its booleans."""
    depth, in_value = 0, False

    def respell(token: re.Match[str]) -> str:
        nonlocal depth, in_value
        depth += (token[0] == "[") - (token[0] == "]")
        in_value = token[0] == "=" or (in_value and (token[0] != "\n" or depth > 0))
        word = token[0].lower()
        return _SPELLED.get(word, word) if token[1] and in_value else token[0]

    table = tomllib.loads(_TOKEN.sub(respell, text))
    _check_sizes(table, MAX_NESTING)
    return table


_ON_SETTINGS = (
    "Write each setting as name = value, with text in straight quotes. "
    'A name with spaces or signs needs them too, as in "+4" = {copies = 8}.'
)


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file. Its errors name it."""
    return toml_in(read_text(path), path)


def toml_in(text: str, path: Path | str, hint: str = _ON_SETTINGS) -> dict[str, Any]:
    """The same for a file whose text has been read."""
    text = text.replace("\xa0", " ")
    for number, line in enumerate(text.split("\n"), 1):
        # The TOML parser takes quadratic time over a key of very many parts.
        if len(line) > 10_000:
            raise CardsimError(f"{path}: line {number} is over 10,000 characters. Break it up.")
    try:
        return parse_toml(text)
    except RecursionError:
        raise CardsimError(f"{path} nests over {MAX_NESTING} levels deep. Flatten it.") from None
    except ValueError as error:
        raise CardsimError(f"{path} is not valid TOML: {str(error)[:200]}. {hint}") from None


def read_json(path: Path, what: str, newest: int, limit: int) -> dict[str, Any]:
    """Read one of our own JSON files, whose format may be `newest` at most."""
    return json_in(read_text(path, limit), path, what, newest)


def json_in(text: str, path: Path, what: str, newest: int) -> dict[str, Any]:
    """The same for a file whose text has been read."""
    try:
        data = json.loads(text)
        _check_sizes(data, MAX_NESTING)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise CardsimError(
            f"{path} is damaged, or is not {what}. It is left as it is: restore it, or use another."
        )
    if data["format"] > newest:
        raise CardsimError(
            f"{path} has format {brief(data['format'])}, which is newer than this cardsim reads "
            f"({newest}). Upgrade cardsim."
        )
    return data


def _check_sizes(value: object, allowed: int) -> None:
    if isinstance(value, int) and value.bit_length() > 256:
        raise ValueError("a number is too long")
    if isinstance(value, dict | list):
        if allowed == 0:
            raise RecursionError
        for item in value.values() if isinstance(value, dict) else value:
            _check_sizes(item, allowed - 1)


def plain_key(key: object) -> str:
    """Spell a setting's name as the code does: `Hand-Size` is `hand_size`."""
    return re.sub(r"[\s-]+", "_", str(key).strip().casefold())


def plain_keys(table: Mapping[Any, Any]) -> dict[str, Any]:
    """Respell a table's keys, and refuse two spellings of one."""
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if plain_key(key) in plain:
            raise CardsimError(f"{brief(plain_key(key))} is given twice. Keep one.")
        plain[plain_key(key)] = value
    return plain


class FileInUse(CardsimError):
    """Windows lets nobody replace or delete a file that a program has open."""

    def __init__(self, message: str, path: Path | None = None) -> None:
        super().__init__(message)
        self.path = path


@contextlib.contextmanager
def unless_in_use(consequence: str) -> Iterator[None]:
    """For writing that can be made up for later: a file in use is only warned of."""
    try:
        yield
    except FileInUse as error:
        logging.getLogger("cardsim").warning(
            "Can't write %s, which seems to be open in another program. %s", error.path, consequence
        )


def _once_free(path: Path, change: Callable[[], object]) -> None:
    """Wait out the short visit of a virus scanner or a backup."""
    for _ in range(5):
        with contextlib.suppress(PermissionError):
            change()
            return
        time.sleep(0.1)
    raise FileInUse(
        f"Can't write {path}, which seems to be open in another program. "
        "Close it there, and run the same command again.",
        path,
    )


def remove(path: Path) -> None:
    _once_free(path, lambda: path.unlink(missing_ok=True))


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file so that a crash or a full disk leaves either the old one or the new."""
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _once_free(path, lambda: partial.replace(path))
    except OSError as error:
        raise CardsimError(
            f"Can't write {path}: {error.strerror}. Free some space or mend the folder's "
            "permissions, and run the same command again."
        ) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


@contextlib.contextmanager
def claim_folder(path: Path, marker: str) -> Iterator[None]:
    """Be the one writer of a folder that is new, is empty, or has the file `marker`."""
    from filelock import FileLock, Timeout

    try:
        if path.exists() and not path.is_dir():
            raise CardsimError(f"{path} is a file. Give a new or empty folder.")
        path.mkdir(parents=True, exist_ok=True)
        names = {entry.name for entry in path.iterdir()}
        foreign = sorted(n for n in names - {LOCK, ".DS_Store"} if not n.endswith(PARTIAL))
        if foreign and marker not in names:
            raise CardsimError(
                f"{path} holds something else ({brief(foreign[0])}). Give a new or empty folder."
            )
        lock = FileLock(path / LOCK, timeout=0)
        lock.acquire()
    except Timeout:
        raise CardsimError(
            f"Another run is writing to {path}. Wait for it, or use another folder."
        ) from None
    except OSError as error:
        raise CardsimError(
            f"Can't write to {path}: {error.strerror}. Use another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()
