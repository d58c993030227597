"""What a report is made of, before any of it is drawn."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from marlwire.data import Array
from marlwire_services.tables import Row

Style = Literal["line", "dotted", "level", "goal", "swap", "point", "bound"]
TITLES = {
    "partner_queries": "partner queries",
    "real_steps": "real steps",
    "network_bytes": "network bytes",
    "seconds": "seconds",
}
"""The costs, in the order in which they are shown."""


@dataclass
class Series:
    label: str
    colour: int | None
    """A place in the palette, or None for grey."""
    x: Any
    y: Any
    style: Style = "line"
    """A `level` or `goal` has only a y, and a `swap` only an x. A `bound` lies further out than drawn."""
    y_interval: Any = np.nan
    """Half the width."""
    x_interval: Any = np.nan

    def __post_init__(self) -> None:
        given = (
            np.array(each, float, ndmin=1) for each in (self.x, self.y, self.y_interval, self.x_interval)
        )
        self.x, self.y, self.y_interval, self.x_interval = np.broadcast_arrays(*given)


@dataclass
class Panel:
    x: str
    y: str
    series: list[Series] = field(default_factory=list)
    wide: str = ""
    """The axes, of "xy", that turn logarithmic when their values are far apart."""
    from_zero: str = ""
    """The axes that start at 0 while they are linear."""
    shares: Array | None = None
    """In place of series: values in [0, 1] to show as shades, [y, x]."""


@dataclass
class Chart:
    name: str
    title: str
    note: str
    panels: list[Panel]
    columns: int = 2

    @property
    def rows(self) -> list[Row]:
        """The numbers that are drawn."""
        rows = []
        for panel in self.panels:
            axes = {"x_axis": panel.x, "y_axis": panel.y}
            for each in panel.series:
                points = zip(each.x, each.y, each.x_interval, each.y_interval, strict=True)
                named = axes | {"series": each.label, "style": each.style}
                rows += [
                    named | {"x": x, "y": y, "x_interval": dx, "y_interval": dy} for x, y, dx, dy in points
                ]
            if panel.shares is not None:
                rows += [axes | {"x": x, "y": y, "share": v} for (y, x), v in np.ndenumerate(panel.shares)]
        return rows


@dataclass
class Table:
    name: str
    title: str
    note: str
    rows: list[Row]
    """As exported. On the page a column `X_interval` joins `X`, as `X_is_bound` does."""
    shaded: list[str] = field(default_factory=list)
    """Columns whose cells are darker for larger values."""
    folded: bool = False


@dataclass
class Animation:
    title: str
    gif: bytes


Exhibit = Chart | Table | Animation
