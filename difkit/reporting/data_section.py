"""The report's section on the data, as they were read."""

from collections.abc import Iterator
from itertools import batched

from difkit.reporting.analysis import FEWEST_SHOWN, Analysis
from difkit.reporting.cells import column
from difkit.reporting.content import Block, Bullets, Table

MOST_GROUPS = 8  # as columns of one table, so that it fits on a page


def blocks(analysis: Analysis) -> Iterator[Block]:
    data, groups, items = analysis.as_read, analysis.groups, analysis.items
    yield Bullets([*data.check.describe(), *data.check.verdict()])
    columns = {"Group": list(groups.index), "People": column(groups["n"], ",")}
    if data.weights is None:
        columns["Share"] = column(groups["share"], ".1%")
    else:
        columns["Effective size"] = column(groups["effective_n"], ",.0f")
        columns["Weighted share"] = column(groups["share"], ".1%")
    columns["Missing"] = column(groups["missing"], ".1%")
    columns["Mean item score"] = column(groups["mean_score"])
    columns["Reliability"] = column(groups["reliability"])
    yield Table("The groups", columns)

    blank = f"Values from fewer than {FEWEST_SHOWN} answers are left blank."
    columns = {
        "Item": list(items.index),
        "Categories": column(items["categories"], "d"),
        "Answers": column(items["n"], ","),
        "Missing": column(items["missing"], ".1%"),
        "Item-rest correlation": column(items["item_rest"]),
        "Mean": column(items["mean"]),
    }
    if analysis.merged:
        runs = (analysis.merged.get(item, []) for item in items.index)
        columns["Merged for the analysis"] = [
            ", ".join(f"{run[0]} to {run[-1]}" for run in own) for own in runs
        ]
    yield Table("Statistics of each item", columns, blank, folded=True)
    for some in batched(data.groups, MOST_GROUPS, strict=False):
        yield Table(
            "Item means by group" + (f": {some[0]} to {some[-1]}" if some != data.groups else ""),
            {"Item": list(items.index)}
            | {f"Mean: {g}": column(analysis.item_means[g]) for g in some},
            f"Means differ when groups differ in the trait, so they are no sign of DIF. {blank}",
            folded=True,
        )
