"""The sentences of a report that depend on what was found."""

import pandas as pd

from difkit.basics.words import counted, listed
from difkit.fitting.tidying import FEWEST_IN_GROUP
from difkit.methods.detect.item_effects import SIZES
from difkit.reporting.analysis import Analysis
from difkit.reporting.cells import interval, number
from difkit.reporting.methods_paragraph import methods

__all__ = ["cautions", "methods", "summary"]


def summary(analysis: Analysis) -> list[str]:
    """What a reader in a hurry must know."""
    result, flagged, n_tested = analysis.result, analysis.flagged, len(analysis.tested)
    tested = counted(n_tested, "tested item")
    if not n_tested:
        return [
            "No item could be tested, so this report says nothing about DIF.",
            "The table of tests gives the reasons. If they name a very small group, leave it out.",
        ]
    if flagged:
        order = ", largest effect first" if len(flagged) > 1 else ""
        verb = "shows" if len(flagged) == 1 else "show"
        trivial = "" if analysis.sizeable else ", all of negligible size"
        lines = [f"{len(flagged)} of {tested} {verb} DIF{trivial or order}: {listed(flagged, 15)}."]
        lines += [_sizes(analysis), *_consequences(analysis)]
    else:
        lines = [
            f"No DIF was found in the {tested}. That does not prove that there is none.",
            result.describe_sizes(),
        ]
    lines.append(_second_opinions(analysis))
    if near := analysis.near_misses:
        lines.append(
            f"Below {result.alpha:g} only before adjusting for the number of tests, and so not "
            f"flagged: {listed(near, 15)}. Chance alone puts about "
            f"{result.alpha * (n_tested - len(flagged)):.1f} of the unflagged items there."
        )
    return lines


def _sizes(analysis: Analysis) -> str:
    if not analysis.sizeable:
        return (
            "The effects are negligible: on no flagged item do two groups of equal trait differ by "
            f"{SIZES['moderate']:.0%} of its points. In a large sample even a trivial difference "
            "is significant."
        )
    table = analysis.result.table.loc[analysis.flagged]
    largest = analysis.flagged[0]
    return (
        f"{analysis.result.describe_sizes()} The effect on {largest} is "
        f"{number(table['effect'][largest], '+.3f')} points "
        f"{_interval(table.iloc[0], 'effect', '+.3f')}."
    )


def _interval(row: pd.Series, name: str, form: str = "+.2f") -> str:
    return f"(95% interval {interval(row[f'{name}_low'], row[f'{name}_high'], form) or 'unknown'})"


def _consequences(analysis: Analysis) -> list[str]:
    table, reference = analysis.whole_test[0], analysis.data.reference
    if table is None or not analysis.freed:
        return []
    known, several = table.dropna(subset=["signed_difference", "gap_change"]), len(table) > 1
    if known.empty:
        return []
    row = known.iloc[known["signed_difference"].abs().argmax()]
    points = row["signed_difference"]
    score = (
        f"On the whole test of {(analysis.data.n_categories - 1).sum()} points, DIF puts people in "
        f"group {row.name} on average {abs(points):.2f} points {'below' if points < 0 else 'above'}"
        f" those with the same trait in group {reference} {_interval(row, 'signed_difference')}"
        f"{', the most of any group' if several else ''}."
    )
    row = known.iloc[known["gap_change"].abs().argmax()]
    gap = (
        f"Allowing for the DIF takes the gap between {row.name} and {reference} from "
        f"{number(row['gap_ignoring_dif'], '+.2f')} to {number(row['gap_modelling_dif'], '+.2f')} "
        f"standard deviations {_interval(row, 'gap_modelling_dif')}"
        f"{', the largest change of any group' if several else ''}."
    )
    return [score, gap]


def _second_opinions(analysis: Analysis) -> str:
    ran = analysis.result.sensitivity.dropna(subset="agrees")
    if ran.empty:
        return "No other analysis could be run as a check on this one."
    others = "other reasonable analyses (another model, other anchors, Mantel-Haenszel)"
    if ran["agrees"].all():
        return f"Of the {others}, all {len(ran)} that could be run agree."
    added, dropped = (set(ran[column].explode()) for column in ("added", "dropped"))
    by_agreement = {
        "Flagged by all": [item for item in analysis.flagged if item not in dropped],
        "Flagged here, but not by all": [item for item in analysis.flagged if item in dropped],
        "Flagged only by others": [item for item in analysis.data.items if item in added],
    }
    n_disagreeing = int((~ran["agrees"]).sum())
    verb = "disagrees" if n_disagreeing == 1 else "disagree"
    lists = [f"{name}: {listed(items)}." for name, items in by_agreement.items() if items]
    return " ".join([f"Of {len(ran)} {others}, {n_disagreeing} {verb}.", *lists])


def cautions(analysis: Analysis) -> list[str]:
    """Reasons not to take the summary at its word."""
    result, lines = analysis.result, []
    if untested := result.untested:
        lines.append(
            f"{counted(len(untested), 'item')} could not be tested, and may have DIF: "
            f"{listed(untested)}. The table of tests gives the reasons."
        )
    if analysis.set_aside:
        lines.append(
            f"Set aside for having fewer than {FEWEST_IN_GROUP} people, so that nothing here holds "
            f"for them: {listed(analysis.set_aside)}."
        )
    if analysis.merged:
        lines.append(
            f"Categories that a group hardly used were merged in {listed(analysis.merged)}. "
            "A merged category counts as one point, and DIF within it cannot be seen."
        )
    if doubtful := analysis.doubtful_anchors:
        lines.append(
            f"Anchors that seem to have DIF themselves: {listed(doubtful)}. "
            "All tests, effects and gaps are measured against the anchors."
        )
    if len(analysis.sizeable) > len(result.items) / 2:
        lines.append(
            "Most items are flagged, with effects that are not negligible. The test may not "
            "measure the same thing in all groups, and other anchors would give other gaps."
        )
    if analysis.flagged and analysis.whole_test[0] is None:
        lines.append(f"The effect on test scores is unknown. {analysis.whole_test[1]}")
    signs = analysis.as_read.check.warnings()
    if len(signs) > 4:
        signs[3:] = [f"The data check below has {len(signs) - 3} more warnings."]
    return [*lines, *signs]
