"""Charts of people's scores."""

import altair as alt
import pandas as pd

from difkit.charts.style import DASHES, GREY, SHAPES, finish, heading, scale

MOST_DOTS = 3000  # about; past that, dots that would cover each other are drawn once
CELLS_ACROSS = 60


def score_changes(table: pd.DataFrame, cut: float | None = None) -> alt.TopLevelMixin:
    """Chart how far each person's score moves when DIF is allowed for.

    Arguments:
        table: a row for each person, with columns group, ignoring_dif and change.
        cut: a cut score, or None. Two lines then enclose the people who cross it.

    Reference: Choi, S. W., Gibbons, L. E., and Crane, P. K. (2011). lordif. Journal of
    Statistical Software, 39(8).

    >>> table = pd.DataFrame({"group": "men", "ignoring_dif": [0.0, 1.0], "change": [0.1, -0.2]})
    >>> score_changes(table).description
    'What DIF does to scores. Changes run from -0.20 to +0.10. Groups: men.'
    """
    rows = table[["group", "ignoring_dif", "change"]].dropna().sort_values("group")
    rows = rows.astype({"group": str}).round(3).drop_duplicates()
    groups, lowest, highest = rows["group"].unique().tolist(), *rows["change"].agg(["min", "max"])
    if len(rows) > MOST_DOTS:
        place = rows[["ignoring_dif", "change"]]
        cell = (place / (place.max() - place.min()) * CELLS_ACROSS).round()
        rows = rows[~cell.assign(group=rows["group"]).duplicated().to_numpy()]

    reach = max(-lowest, highest, 0.05) * 1.05
    legend = alt.Legend(title=None, columns=6, symbolOpacity=1)
    x = alt.X("ignoring_dif:Q", title="Score that ignores DIF")
    y = alt.Y("change:Q", title="Change when DIF is allowed for").scale(
        domain=[-reach, reach], nice=False
    )
    layers = [
        alt.Chart({"values": [{}]}).mark_rule().encode(y=alt.datum(0)),
        alt.Chart(rows)
        .mark_point(filled=True, size=22, opacity=0.55)
        .encode(
            x=x,
            y=y,
            color=alt.Color("group:N", scale=scale(groups), legend=legend),
            shape=alt.Shape("group:N", scale=scale(groups, SHAPES), legend=legend),
        ),
    ]
    subtitle = []
    if cut is not None:
        # One line is where the old score is at the cut, and the other where the new one is.
        ends = {"ignoring_dif": cut, "change": [-reach, reach] * 2, "line": [0, 0, 1, 1]}
        lines = pd.DataFrame(ends)
        lines["ignoring_dif"] -= lines["change"] * lines["line"]
        look = alt.Chart(lines).mark_line(color=GREY, strokeDash=DASHES[1], strokeWidth=1)
        layers.append(look.encode(x=x, y=y, detail="line:N"))
        subtitle.append(f"People between the dashed lines cross the cut score of {cut:g}.")
    title = "What DIF does to scores"
    chart = alt.layer(*layers).properties(title=heading(title, subtitle), width=480, height=260)
    words = f"Changes run from {lowest:+.2f} to {highest:+.2f}. Groups: {', '.join(groups)}."
    return finish(chart, f"{title}. {words}")
