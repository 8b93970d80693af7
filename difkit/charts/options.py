"""Who picks which option of a multiple-choice item."""

import altair as alt
import pandas as pd

from difkit.charts.style import DASHES, SHAPES, finish, heading, scale

PANELS_IN_A_ROW = 5


def option_curves(table: pd.DataFrame) -> alt.TopLevelMixin:
    """Chart a row of panels for each item: a panel for each option, a curve for each group.

    Where the curves of a wrong option differ, it draws one group more than another.

    Arguments:
        table: a row for each point, with columns item, option, right (true for a right option),
            group, score (the share of points earned on the test) and share (who picked it).

    Reference: Green, B. F., Crone, C. R., and Folk, V. G. (1989). A method for studying
    differential distractor functioning. Journal of Educational Measurement, 26, 147-160.

    >>> row = {"item": "q1", "option": "A", "right": True, "group": "all"}
    >>> option_curves(pd.DataFrame(row | {"score": [0.2, 0.8], "share": [0.3, 0.9]})).description
    'The share who picked each option, against the test score. Items: q1. Groups: all.'
    """
    rows = table.astype({"item": str, "option": str, "group": str}).round({"score": 3, "share": 4})
    rows["option"] = rows["option"].mask(rows["right"], rows["option"] + " (right)")
    items, groups = rows["item"].unique().tolist(), rows["group"].unique().tolist()

    def panels(item: str) -> alt.FacetChart:
        own = rows.loc[rows["item"] == item, ["option", "group", "score", "share"]]
        own = own.assign(order=pd.factorize(own["option"])[0])
        base = alt.Chart().encode(
            x=alt.X("score:Q", title="Test score").scale(domain=(0, 1)).axis(format="%"),
            y=alt.Y("share:Q", title="Picked by").axis(format="%"),
            color=alt.Color("group:N", title=None, scale=scale(groups)),
        )
        dash = alt.StrokeDash("group:N", title=None, scale=scale(groups, DASHES))
        shape = alt.Shape("group:N", title=None, scale=scale(groups, SHAPES))
        lines = base.mark_line().encode(strokeDash=dash)
        points = base.mark_point(filled=True, opacity=1).encode(shape=shape)
        in_order = alt.EncodingSortField("order", op="min")
        option = alt.Facet("option:N", title=None, sort=in_order).header(labelLimit=120)
        return (
            alt.layer(lines, points, data=own, width=120, height=110)
            .facet(option, columns=PANELS_IN_A_ROW, spacing=16, title=heading(item))
            .resolve_axis(x="independent")  # a shared one would stand under empty places too
        )

    return finish(
        alt.vconcat(*map(panels, items)),
        "The share who picked each option, against the test score. "
        f"Items: {', '.join(items)}. Groups: {', '.join(groups)}.",
    )
