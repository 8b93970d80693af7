"""The content of a report, in order. Both formats are made from this one description."""

import platform
from collections.abc import Iterator
from datetime import date
from importlib.metadata import version

import pandas as pd

from difkit.basics.version import VERSION
from difkit.basics.words import listed
from difkit.methods.detect.item_effects import SIZES
from difkit.reporting import checks_section, data_section, figures, prose
from difkit.reporting.analysis import Analysis
from difkit.reporting.cells import column, intervals, notes_on, p_values
from difkit.reporting.content import (
    Block,
    Bullets,
    Content,
    Paragraph,
    References,
    Section,
    Table,
)
from difkit.reporting.references import cited_in
from difkit.results.adjustment import ADJUSTMENTS

LONG = 30  # rows; a longer table of details starts folded


def content_of(analysis: Analysis, title: str | None = None) -> Content:
    data = analysis.data
    parts = {
        "summary": ("Summary", _summary),
        "data": ("Data check", data_section.blocks),
        "anchors": ("Anchors", _anchors),
        "tests": ("Tests and effect sizes", _tests),
        "curves": ("The flagged items", _flagged_items),
        "distractors": ("Wrong options", _distractors),
        "scores": ("Test scores and the group gap", _scores),
        "sensitivity": ("Other analyses", _sensitivity),
        "checks": ("Checks of the model", checks_section.blocks),
        "methods": ("Methods", _methods),
    }
    sections = [Section(name, head, list(make(analysis))) for name, (head, make) in parts.items()]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "pandas"))
    return Content(
        title or f"DIF by {data.group_name}",
        "An item has differential item functioning (DIF) if people with the same trait, but from "
        f"different groups, answer it differently. Here {listed(data.focal_groups, 12)} "
        f"{'are' if len(data.focal_groups) > 1 else 'is'} compared with the reference group, "
        f"{data.reference}. A group's difference is its value minus that of {data.reference}.",
        [section for section in sections if section.blocks],
        f"Written on {date.today().isoformat()} with difkit {VERSION}, {libraries} and Python "
        f"{platform.python_version()}. This file holds summaries only, and no person's answers.",
    )


def _summary(analysis: Analysis) -> Iterator[Block]:
    verdict, *rest = prose.summary(analysis)
    yield Paragraph(verdict, strong=True)
    yield from map(Paragraph, rest)
    if anchors := analysis.result.anchors:
        yield Paragraph(
            "The anchors were assumed to be free of DIF, and are not among the tested items: "
            f"{listed(anchors, 20)}."
        )
    if cautions := prose.cautions(analysis):
        yield Bullets(cautions, warning="Before you rely on this")
    if analysis.flagged:
        yield Paragraph(
            "DIF is a statistical finding; bias is a judgement about its cause. Have people who "
            "know the subject and the groups read each flagged item before you change or drop it."
        )


def _anchors(analysis: Analysis) -> Iterator[Block]:
    yield Paragraph(
        "Anchors put the groups on one scale. If they all favour one group by the same amount, no "
        "test can tell that from a real difference in the trait."
    )
    if not (named := analysis.result.anchors):
        but = f" but {', '.join(analysis.freed)}" if analysis.freed else ""
        yield Paragraph(
            f"The groups are linked by the majority of items that agree best: all items{but}. "
            "Every item is tested, against the other anchors."
        )
    elif (table := analysis.anchor_check) is None:
        yield Paragraph(
            f"The analyst named the anchors: {', '.join(named)}. They could not be checked. "
            f"{analysis.no_check}"
        )
    else:
        yield Table(
            "A check of the anchors that the analyst named",
            {"Anchor": list(table.index), "Check": _decisions(table)} | _test_columns(table),
            "Each was given a Wald test against the best of the other items, at 0.05 with Holm "
            f"adjustment. {notes_on(table)}",
            n_text=2,
            marked=analysis.doubtful_anchors,
        )


def _decisions(table: pd.DataFrame) -> list[str]:
    words = table["flagged"].astype(object).map({True: "DIF", False: "not flagged"})
    return words.fillna("not tested").mask(table["note"] == "anchor", "anchor").tolist()


def _test_columns(table: pd.DataFrame) -> dict[str, list[str]]:
    return {
        "χ²": column(table["statistic"]),
        "df": column(table["df"], "g"),
        "p": p_values(table["p"]),
        "Adjusted p": p_values(table["p_adjusted"]),
    }


def _tests(analysis: Analysis) -> Iterator[Block]:
    result, table = analysis.result, analysis.result.table
    rule = f"An item is flagged if p is below {result.alpha:g}, with {ADJUSTMENTS[result.adjust]}."
    yield Paragraph(" ".join([f"{result.method}.", rule, *result.notes]))
    yield Paragraph(
        f"The effect is {result.effect_meaning} It is in points, with an item's categories counted "
        "0, 1, 2 and so on: on a right-or-wrong item, -0.05 is five percentage points fewer right "
        "answers."
    )
    columns = {
        "Item": list(table.index),
        "Decision": _decisions(table),
        "Size": [table["size"][item] if item in analysis.flagged else "" for item in table.index],
        **_test_columns(table),
        "Effect": column(table["effect"], "+.3f"),
        "95% interval": intervals(table, "effect", "+.3f"),
    }
    notes = [
        "χ² and df belong to the test for any difference; p joins it with the tests for simpler "
        "kinds of DIF. Size goes by the largest unsigned difference between two groups: moderate "
        f"from {SIZES['moderate']:.0%} of the item's points, and large from {SIZES['large']:.0%}."
    ]
    ets, no_ets = analysis.ets_classes
    if ets is not None:
        columns["MH D-DIF"] = column(ets["d_dif"].reindex(table.index), "+.2f")
        columns["ETS class"] = ets["ets_class"].reindex(table.index, fill_value="").tolist()
        notes.append(
            "MH D-DIF is the Mantel-Haenszel effect of a binary item, negative where it favours "
            f"{result.reference}. Its ETS class is A (negligible), B (slight to moderate) or C "
            "(moderate to large), without adjustment for many tests."
        )
        if len(analysis.data.focal_groups) > 1:
            notes.append("Both are those of the focal group with the highest class.")
    elif no_ets:
        notes.append(f"There are no ETS classes. {no_ets}")
    note = " ".join([*notes, notes_on(table[table["note"] != "anchor"])])
    yield Table("Tests of DIF", columns, note, n_text=3, marked=analysis.flagged)
    yield from figures.effects(analysis)


def _flagged_items(analysis: Analysis) -> Iterator[Block]:
    if not (flagged := analysis.flagged):
        return
    labels = analysis.data.labels
    if wording := [f"{item}: {labels[item]}" for item in flagged if item in labels]:
        yield Bullets(wording)
    yield from figures.item_curves(analysis)
    table = analysis.comparisons.loc[flagged]
    kinds = {"Slope p": "p_nonuniform", "Difficulty p": "p_uniform"}
    yield Table(
        "The flagged items, comparison by comparison",
        {
            "Item": list(table.index.get_level_values("item")),
            "Comparison": list(table.index.get_level_values("group")),
            "Signed": column(table["signed_difference"], "+.3f"),
            "95% interval": intervals(table, "signed_difference", "+.3f"),
            "Unsigned": column(table["unsigned_difference"], ".3f"),
        }
        | {name: p_values(table[p]) for name, p in kinds.items() if p in table},
        "The signed difference is the effect above. The unsigned one is larger where curves cross. "
        "The unadjusted p-values say where the DIF lies: in the slope (nonuniform) or, given equal "
        f"slopes, in the difficulty (uniform). {notes_on(table.droplevel('group'))}",
        n_text=2,
        folded=len(table) > LONG,
    )


def _distractors(analysis: Analysis) -> Iterator[Block]:
    result, reason = analysis.distractors
    if result is None:
        if reason:
            yield Paragraph(f"The options could not be compared. {reason}")
        return
    found = (
        f"They do so on {listed(result.flagged, 15)}." if result.flagged else "No item shows it."
    )
    yield Paragraph(
        "Among people with the same score who got an item wrong, the groups may still pick "
        f"different options, which can point to the cause of DIF. {found}"
    )
    shown = list(dict.fromkeys([*analysis.flagged, *result.flagged]))
    if shown:
        table = result.table.loc[shown]
        yield Table(
            "Tests of the wrong options",
            {"Item": shown, "Wrong options": _decisions(table)} | _test_columns(table),
            "Generalised Mantel-Haenszel tests, for the items that are flagged here or above. "
            f"The adjustment counts all items. {notes_on(table)}",
            n_text=2,
            marked=result.flagged,
        )
    for item in shown:
        yield from figures.option_curves(analysis, item, result.curves([item]))


def _scores(analysis: Analysis) -> Iterator[Block]:
    table, reason = analysis.whole_test
    if table is None:
        yield Paragraph(f"These cannot be estimated. {reason}")
        return
    reference = analysis.data.reference
    text = (
        f"The gap is a group's mean trait minus that of {reference}, in standard deviations of "
        f"{reference}. "
    )
    if analysis.freed:
        text += (
            "It is given with all items taken as equal, and again with only the anchors equal. The "
            "score difference is what the other items add to the expected total score, at the same "
            "trait, of someone who takes every item that both groups were given. In the signed "
            "one, items that favour different groups cancel."
        )
        names = {
            "Score difference, signed": "signed_difference",
            "Score difference, unsigned": "unsigned_difference",
            "Gap ignoring DIF": "gap_ignoring_dif",
            "Gap allowing for DIF": "gap_modelling_dif",
            "Change": "gap_change",
        }
    else:
        text += "The final model takes all items as equal, so there is no DIF to take out."
        names = {"Gap": "gap_modelling_dif"}
    yield Paragraph(text)
    columns = {"Group": list(table.index)}
    for heading, name in names.items():
        form = ".2f" if name == "unsigned_difference" else "+.2f"
        pairs = zip(column(table[name], form), intervals(table, name, form), strict=True)
        columns[heading] = [
            f"{value}\n[{limits}]" if limits else value or "unknown" for value, limits in pairs
        ]
    selected = "" if analysis.result.anchors else ", which allow for the selection of the anchors"
    yield Table("Effects on the whole test", columns, f"In brackets are 95% intervals{selected}.")


def _sensitivity(analysis: Analysis) -> Iterator[Block]:
    table = analysis.result.sensitivity
    yield Table(
        "What other reasonable analyses would flag",
        {
            "Analysis": list(table.index),
            "Adds": [", ".join(items) for items in table["added"]],
            "Drops": [", ".join(items) for items in table["dropped"]],
            "Items flagged": [count or "not run" for count in column(table["n_flagged"], ".0f")],
        },
        f"Each changes one choice, and is compared with the analysis above. {notes_on(table)}",
        n_text=3,
    )


def _methods(analysis: Analysis) -> Iterator[Block]:
    paragraph = prose.methods(analysis)
    yield Paragraph(paragraph)
    yield References(cited_in(paragraph))
