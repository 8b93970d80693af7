"""The chart of latent classes of items: each item's probability of DIF."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from difkit.charts.dots import decisions, item_axis, item_dots, item_rows, line_at
from difkit.charts.style import finish, heading


def dif_probabilities(
    table: pd.DataFrame, threshold: float, title: str, effect_name: str, anchors: Sequence[str] = ()
) -> alt.TopLevelMixin:
    """Chart each item's probability of DIF beside its effect.

    Arguments:
        table: a row for each item, with columns flagged, effect and p, the probability of no DIF.
        threshold: the probability above which an item is flagged.
        title: the chart's title.
        effect_name: the name of the effect, for its axis.
        anchors: the names of the anchors, which get a word in place of a dot.

    Reference: Soares, T. M., Gonçalves, F. B., and Gamerman, D. (2009). An integrated Bayesian
    model for DIF analysis. Journal of Educational and Behavioral Statistics, 34, 348-377.

    >>> row = {"p": [0.01], "flagged": [True], "effect": [0.2]}
    >>> dif_probabilities(pd.DataFrame(row, ["q1"]), 0.95, "Classes", "Effect").description
    'Classes. The probability of DIF and the effect of each of 1 items.'
    """
    given = item_rows(table)
    rows = pd.DataFrame({"probability": 1 - given["p"], "effect": given["effect"]}).round(3)
    rows = rows.assign(item=given["item"], decision=decisions(given, anchors))
    rows["words"] = rows["decision"].where(given["p"].isna(), "")
    reach = 1.1 * rows["effect"].abs().fillna(0).max() or 1

    def panel(x: alt.X, y: alt.Y, line: float) -> alt.LayerChart:
        zero, tooltip = alt.datum(0), ["item:N", "probability:Q", "effect:Q"]
        dots = item_dots(rows, x, y, sizes=100, stems_from=zero, words_at=zero, tooltip=tooltip)
        layers = [line_at(line, strokeDash=[4, 3]), dots]
        return alt.LayerChart(layer=layers, width=260, height=alt.Step(18))

    probability = alt.X("probability:Q", title="Probability of DIF").scale(domain=[0, 1])
    effect = alt.X("effect:Q", title=effect_name).scale(domain=[-reach, reach])
    chart = alt.hconcat(
        panel(probability.axis(tickCount=5), item_axis(rows["item"]), threshold),
        panel(effect.axis(tickCount=5), item_axis(rows["item"], labels=False, ticks=False), 0),
        title=heading(title, f"Flagged: a probability above {threshold:g}, the dashed line."),
    )
    # Which items are flagged is left to the table, since near the line it depends on the draws.
    return finish(
        chart, f"{title}. The probability of DIF and the effect of each of {len(rows)} items."
    )
