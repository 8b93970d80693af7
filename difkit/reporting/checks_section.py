"""The report's section on the checks that a reviewer expects of the final model."""

from collections.abc import Iterator

import pandas as pd

from difkit.basics.words import counted, listed
from difkit.fitting.local_dependence import LARGE
from difkit.reporting import figures
from difkit.reporting.analysis import Analysis
from difkit.reporting.cells import column, intervals, notes_on, p_values
from difkit.reporting.content import Block, Heading, Paragraph, Table

MISFIT = 0.05  # the level for item fit, whatever the one for DIF
MOST_PAIRS = 15  # in the table of Q3


def blocks(analysis: Analysis) -> Iterator[Block]:
    yield Paragraph(
        "These are checks of the final model. In a large sample every model is rejected, so weigh "
        "the size of a misfit above its p-value."
    )
    checks = {
        "Overall fit": (analysis.model_fit, _overall),
        "Item fit": (analysis.item_fit, _items),
        "Local dependence": (analysis.local_dependence, _pairs),
        "Test information": (analysis.information, _information),
    }
    for title, ((table, reason), show) in checks.items():
        yield Heading(title)
        if table is None:
            yield Paragraph(f"This check could not be made. {reason}")
        else:
            yield from show(analysis, table)


def _overall(analysis: Analysis, table: pd.DataFrame) -> Iterator[Block]:
    name = "C2" if (analysis.data.n_categories > 2).any() else "M2"
    yield Table(
        "Fit of the final model",
        {
            "Model": [analysis.result.model],
            name: column(table["m2"], ",.1f"),
            "df": column(table["df"], ",.0f"),
            "p": p_values(table["p"]),
            "RMSEA": column(table["rmsea"], ".3f"),
            "90% interval": intervals(table, "rmsea", ".3f"),
            "SRMSR": column(table["srmsr"], ".3f"),
            "CFI": column(table["cfi"], ".3f"),
        },
        f"{name} compares the answers to single items and to pairs with the model's, in all groups "
        "at once. An RMSEA and an SRMSR up to about 0.05 are usually taken as close fit.",
    )


def _items(analysis: Analysis, table: pd.DataFrame) -> Iterator[Block]:
    tested = table.dropna(subset="p").sort_values(["p", "rmsea"], ascending=[True, False])
    misfits = tested.index[tested["p_adjusted"] < MISFIT].tolist()
    if tested.empty:
        yield Paragraph(f"No item's fit could be tested. {notes_on(table)}")
        return
    yield Paragraph(
        f"S-X² rejects the curves of {len(misfits) or 'none'} of the "
        f"{counted(len(tested), 'item')} that it could test"
        f"{f', worst first: {listed(misfits, 15)}' if misfits else ''}. "
        f"The largest RMSEA of an item is {tested['rmsea'].max():.3f}."
    )
    yield Table(
        "Fit of each item",
        {
            "Item": list(table.index),
            "S-X²": column(table["s_x2"], ",.1f"),
            "df": column(table["df"], ",.0f"),
            "p": p_values(table["p"]),
            "Adjusted p": p_values(table["p_adjusted"]),
            "RMSEA": column(table["rmsea"], ".3f"),
        },
        f"The groups' tests are summed. An item is rejected at {MISFIT:g} with Benjamini-Hochberg "
        f"adjustment. {notes_on(table)}",
        marked=misfits,
        folded=True,
    )
    worst = tested.index[: figures.MOST_PANELS]
    curves = analysis.result.final_model.item_fit_curves(worst)
    yield from figures.fit_curves(analysis, curves.set_index("item").loc[worst].reset_index())


def _pairs(_analysis: Analysis, table: pd.DataFrame) -> Iterator[Block]:
    known = table.dropna(subset="q3").sort_values("adjusted", ascending=False)
    if known.empty:
        yield Paragraph(f"No pair of items has a Q3: {table['note'].iloc[0]}.")
        return
    flagged, (item, other) = known[known["flagged"]], known.index[0]
    text = (
        f"Of {counted(len(known), 'pair')} of items, {len(flagged) or 'none'} "
        f"{'share' if len(flagged) > 1 else 'shares'} more than the trait, with a Q3 more than "
        f"{LARGE:g} above the mean of all pairs and beyond chance. The highest is "
        f"{known['adjusted'].iloc[0]:.2f} above the mean, for {item} and {other}."
    )
    if n_unknown := len(table) - len(known):
        note = table["note"][table["q3"].isna()].iloc[0]
        text += f" There is no Q3 for another {counted(n_unknown, 'pair')}: {note}."
    yield Paragraph(text)
    if len(flagged):
        shown = flagged.head(MOST_PAIRS)
        yield Table(
            "The most dependent pairs of items",
            {
                "Item": list(shown.index.get_level_values("item")),
                "Other item": list(shown.index.get_level_values("other")),
                "People": column(shown["n"], ",.0f"),
                "Q3": column(shown["q3"]),
                "Above the mean": column(shown["adjusted"]),
            },
            "Such items may share a passage or their wording, and may then share their DIF too.",
            n_text=2,
        )


def _information(analysis: Analysis, table: pd.DataFrame) -> Iterator[Block]:
    yield figures.information(analysis, table)
