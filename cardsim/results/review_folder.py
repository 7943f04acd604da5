"""The folder that a review writes with `--out`: its page, its figures and its rows."""

import contextlib
import io
import json
import os
from collections.abc import Iterator
from typing import Any

from cardsim.results.review import Review
from cardsim.runs.plan import Entrant, Plan
from cardsim.runs.store import REPORT
from cardsim.support.errors import CardsimError
from cardsim.support.files import claim_folder, read_json, user_path, write_whole

FORMAT = 1
NAME = "review.json"
_MAX_BYTES = 64 << 20


class ReviewFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._name, self._path = user_path(path), user_path(path).absolute()
        self._identity: list[str] = []

    def _stored(self) -> dict[str, Any]:
        path = self._path / NAME
        return read_json(path, "a review", FORMAT, _MAX_BYTES) if os.path.exists(path) else {}

    def seed(self) -> Any:
        return self._stored().get("seed")

    @contextlib.contextmanager
    def claim(self, plan: Plan, reference: Entrant) -> Iterator[None]:
        """Be the one writer of a folder that is new, or that holds this very review."""
        self._identity = [plan.command, plan.cells[0].stamp().hex(), reference.digest]
        with claim_folder(self._path, NAME):
            if self._stored().get("identity", self._identity) != self._identity:
                raise self._another_review()
            yield

    def _another_review(self) -> CardsimError:
        return CardsimError(
            f"{self._name} holds another review, or one of an agent that has changed. "
            "Use another --out."
        )

    def write(self, review: Review) -> None:
        from cardsim.results.report import render_review

        summary = {"format": FORMAT, "identity": self._identity} | review.to_dict()
        if self._stored().get("gap", summary["gap"]) != summary["gap"]:
            raise self._another_review()
        rows = io.BytesIO()
        review.decisions.to_parquet(rows)
        write_whole(self._path / NAME, json.dumps(summary, indent=1).encode())
        write_whole(self._path / "decisions.parquet", rows.getvalue())
        write_whole(self._path / REPORT, render_review(review).encode())
