"""The base of the records that are stored as JSON."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Text = Annotated[str, Field(max_length=1 << 20)]
"""Text that is shown. A constraint also makes pydantic refuse what UTF-8 can't hold."""


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)
