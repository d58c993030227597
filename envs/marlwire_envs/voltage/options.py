"""The settings of `voltage33`. The defaults give MAPDN's own reward."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

BAND_REWARD = {
    "barrier": "courant_beltrami",
    "q_weight": 0.0,
    "excursion_weight": 3.0,
    "excursion_margin": 0.039,
    "loss_weight": 0.14,
}
"""Asks for what the task is judged by: every bus within the band, at the least line loss."""


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    reward: Literal["mapdn", "band"] = "mapdn"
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

    @model_validator(mode="before")
    @classmethod
    def _reward_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        return BAND_REWARD | given if given.get("reward") == "band" else given

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.profiles and self.mapdn_dir:
            raise ValueError("set either profiles or mapdn_dir, not both")
        return self
