"""Two ways to keep an axis still without hiding a value that lies beyond it."""

import altair as alt

from difkit.charts.style import BLUE

type Limits = tuple[float, float]  # at the left or bottom end, and at the right or top end


def growing(low: float, high: float) -> alt.Scale:
    """A scale that stays at these limits while the data lie within them, and widens otherwise.

    >>> growing(-1, 1).to_dict()["domain"]
    {'unionWith': [-1, 1]}
    """
    return alt.Scale(domain=alt.DomainUnionWith([low, high]), nice=True)


def edge_arrows(rows: alt.Chart, colour: str = BLUE, **axes: tuple[str, Limits]) -> alt.Chart:
    """An arrowhead at the edge, pointing out, for each row with a value beyond a fixed axis.

    Layer it over marks that have `clip=True`.

    Arguments:
        rows: a chart without a mark, with the data and any position that is not in `axes`.
        colour: the arrowheads' colour.
        axes: for `x`, `y` or both, the column and the limits of its axis.

    >>> edge_arrows(alt.Chart(alt.NamedData("bars")), x=("high", (0, 0.2))).description
    'Beyond the axis: high'
    """
    outward, at_edge = {"x": "0", "y": "0"}, {}  # Vega expressions; outward is -1, 0 or 1
    for channel, (column, (start, end)) in axes.items():
        share = f"(datum.{column} - ({start})) / {end - start}"  # of the way along the axis
        outward[channel] = f"(isValid(datum.{column}) ? ({share} > 1) - ({share} < 0) : 0)"
        at_edge[channel] = f"clamp(datum.{column}, {min(start, end)}, {max(start, end)})"
    columns = ", ".join(column for column, _ in axes.values())
    return (
        rows.transform_filter(f"{outward['x']} || {outward['y']}")
        .transform_calculate(
            angle=f"atan2({outward['x']}, {outward['y']}) * 180 / PI",
            **{f"edge_{channel}": expression for channel, expression in at_edge.items()},
        )
        .mark_point(shape="triangle-up", size=170, filled=True, opacity=1, color=colour)
        .encode(
            angle=alt.Angle("angle:Q", scale=None),
            description=alt.value("Beyond the axis"),
            **{channel: f"edge_{channel}:Q" for channel in axes},
        )
        .properties(description=f"Beyond the axis: {columns}")
    )
