"""The settings of `voltage33`. The defaults give MAPDN's own reward."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    barrier: Literal["l1", "l2", "bowl", "courant_beltrami"] = "l1"
    q_weight: float = Field(0.1, ge=0)
    line_weight: float | None = Field(None, ge=0)
    excursion_weight: float = Field(0.0, ge=0)
    excursion_margin: float = Field(0.045, ge=0)
    loss_weight: float = Field(0.0, ge=0)
    windows: Literal["any", "summer-daytime"] = "any"
    net: Path | None = None
    profiles: Path | None = None
    mapdn_dir: Path | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.profiles and self.mapdn_dir:
            raise ValueError("set either profiles or mapdn_dir, not both")
        return self
