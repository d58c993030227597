"""The settings of an emulated network. `marlwire.emulation` applies them."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from marlwire.errors import BadInput, unknown, validated

PROFILES = {
    "lan": {"delay_ms": 1.0, "jitter_ms": 0.0, "mbit_s": 1000.0},
    "wan": {"delay_ms": 50.0, "jitter_ms": 0.0, "mbit_s": 20.0},
    "cellular": {"delay_ms": 80.0, "jitter_ms": 20.0, "mbit_s": 5.0},
}


class Link(BaseModel):
    """One site's connection to the others."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    delay_ms: float = Field(default=0.0, ge=0, le=60_000, description="Added to each round trip.")
    jitter_ms: float = Field(
        default=0.0, ge=0, le=60_000, description="A round trip varies by up to this much."
    )
    mbit_s: float | None = Field(
        default=None, ge=0.001, description="Each way, for each site. Null is unlimited."
    )


class LinkSettings(Link):
    sites: dict[str, Link] = Field(
        default={}, description="Sites that differ, in the numbers that they give."
    )

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not isinstance(sites := values.get("sites"), dict):
            return values
        common = {name: values[name] for name in Link.model_fields if name in values}
        return values | {"sites": {s: common | v if isinstance(v, dict) else v for s, v in sites.items()}}

    @property
    def active(self) -> bool:
        return any(link.delay_ms or link.jitter_ms or link.mbit_s for link in (self, *self.sites.values()))

    def of(self, site: str) -> Link:
        return self.sites.get(site, self)

    def check_sites(self, sites: Collection[str]) -> None:
        for site in self.sites:
            if site not in sites:
                raise unknown("site", site, sites)


def parse(texts: list[str]) -> dict[str, Any]:
    """The settings that `--link` options give: `wan`, `delay_ms=50,mbit_s=20`, or either after `SITE:`."""
    settings: dict[str, Any] = {}
    for text in texts:
        site, colon, parts = (part.strip() for part in text.rpartition(":"))
        if colon and not site:
            raise BadInput(f"--link {text!r} names no site before the colon")
        values: dict[str, Any] = {}
        for part in parts.split(","):
            name, equals, number = (word.strip() for word in part.partition("="))
            if equals:
                values[name] = None if number == "null" else number
            elif name in PROFILES:
                values |= PROFILES[name]
            else:
                raise unknown("link profile", name, PROFILES)
        link = settings.setdefault("sites", {}).setdefault(site, {}) if site else settings
        link |= validated(Link, values, "link.").model_dump(exclude_unset=True)
    return settings
