"""The sentences of a report that depend on what was found."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit

from difkit.basics.arrays import MISSING
from difkit.basics.version import VERSION
from difkit.basics.words import counted, listed
from difkit.fitting.calibration import GUESSING_SD
from difkit.fitting.tidying import FEWEST_IN_CATEGORY, FEWEST_IN_GROUP
from difkit.irt.families import FAMILIES
from difkit.methods.detect.item_effects import SIZES
from difkit.reporting.analysis import Analysis
from difkit.reporting.numbers import interval, number
from difkit.results.adjustment import ADJUSTMENTS

ADJUSTMENT_SOURCES = {"bh": " (Benjamini & Hochberg, 1995)", "holm": " (Holm, 1979)"}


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
        f"{_interval(table.loc[largest], 'effect', '+.3f')}."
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


def methods(analysis: Analysis) -> str:
    """A paragraph for a paper."""
    data, result = analysis.data, analysis.result
    sizes = [f"{g} (n = {n:,})" for g, n in zip(data.groups, data.group_sizes, strict=True)]
    outcome = (
        f"Of {counted(len(analysis.tested), 'item')} tested, {len(analysis.flagged) or 'none'} "
    )
    outcome += "was flagged" if len(analysis.flagged) < 2 else "were flagged"
    if result.untested:
        outcome += f"; another {len(result.untested)} could not be tested"
    sentences = [
        f"We tested {counted(len(data.items), 'item')} for differential item functioning (DIF) by "
        f"{data.group_name} in {counted(len(data.answers), 'person')}, comparing "
        f"{', '.join(sizes[1:])} with the reference group, {sizes[0]}.",
        *_data_sentences(analysis),
        *_model_sentences(analysis),
        *_test_sentences(analysis),
        f"Items were flagged at the {result.alpha:g} level, with {ADJUSTMENTS[result.adjust]} for "
        f"multiple testing{ADJUSTMENT_SOURCES.get(result.adjust, '')}.",
        f"{outcome}.",
        *_effect_sentences(analysis),
        f"The analysis used the function detect of difkit {VERSION}; this combination of the "
        "cited methods is its own.",
    ]
    return " ".join(sentences)


def _data_sentences(analysis: Analysis) -> Iterator[str]:
    if analysis.set_aside:
        yield (
            f"Groups of fewer than {FEWEST_IN_GROUP} people were set aside "
            f"({', '.join(analysis.set_aside)})."
        )
    if analysis.merged:
        yield (
            f"In {counted(len(analysis.merged), 'item')}, categories with fewer than "
            f"{FEWEST_IN_CATEGORY} answers in a group were merged with a neighbour (as in Choi et "
            "al., 2011)."
        )
    if missing := float(np.mean(analysis.data.answers == MISSING)):
        share = f"{missing:.1%}" if missing >= 0.001 else "under 0.1%"
        yield f"Missing answers ({share}) were treated as missing at random."


def _model_sentences(analysis: Analysis) -> Iterator[str]:
    data, calibration = analysis.data, analysis.result.fit.calibration
    counts = {name: calibration.models.count(name) for name in FAMILIES}
    used = {FAMILIES[name]: count for name, count in counts.items() if count}
    models = " and ".join(
        family.full_name + (f" ({counted(count, 'item')})" if len(used) > 1 else "")
        for family, count in used.items()
    )
    yield (
        f"We fitted {models} to all groups at once by marginal maximum likelihood (Bock & Aitkin, "
        "1981), with a normal trait whose mean and standard deviation could differ between groups, "
        "and with weak normal priors that keep the item parameters finite."
    )
    if data.weights is not None:
        yield "The likelihood was weighted by the sampling weights."
    if analysis.model_from_data and (data.n_categories > 2).any():
        yield (
            f"For ordered items, the likelihood decided between {FAMILIES['graded'].full_name} "
            f"and {FAMILIES['gpcm'].full_name}."
        )
    if analysis.model_from_data and (data.n_categories == 2).any():
        yield "Whether a binary item had a guessing parameter was decided from the data, by item."
    priors = calibration.priors or {}
    if any(family.guessing for family in used):
        mean, sd = priors.get("guessing") or (calibration.guessing, GUESSING_SD)
        yield (
            "Each item's guessing was held equal across groups, and its logit had a normal prior "
            f"with mean {mean:.2f} (a probability of {expit(mean):.2f}) and standard deviation "
            f"{sd:g}."
        )
    if "slope" in priors:
        mean, sd = priors["slope"]
        yield (
            "As the items were matched to the people, slopes had a normal prior with mean "
            f"{mean:.2f} and standard deviation {sd:.2f}."
        )


def _test_sentences(analysis: Analysis) -> Iterator[str]:
    data, linking = analysis.data, analysis.result.linking_items
    if analysis.result.anchors:
        yield (
            f"The groups were linked through {counted(len(linking), 'anchor item')} specified by "
            f"the analyst ({', '.join(linking)})."
        )
        tested = "Each other item was tested against the anchors"
    else:
        yield (
            "The groups were linked through the majority of items that agreed best, found as in "
            "least trimmed squares (Rousseeuw & Van Driessen, 2006). Rival sets of "
            "anchors were weighted by their fit, and the spread of their links was added to the "
            "standard errors (Buckland et al., 1997)."
        )
        tested = "Every item, anchor or not, was tested against the other anchors"
    yield (
        f"{tested} by score tests (Glas, 1998), made robust to a wrong shape of the item curves "
        "that all groups share (Bera & Yoon, 1993). Tests for uniform DIF and for any DIF were "
        "joined into one p-value by the Cauchy combination (Liu & Xie, 2020)."
    )
    if data.cluster is not None:
        clusters = counted(len(np.unique(data.cluster)), "cluster")
        yield f"They used a sandwich covariance matrix over the {clusters} and an F distribution."
    elif data.is_survey:
        yield "They used a sandwich covariance matrix."


def _effect_sentences(analysis: Analysis) -> Iterator[str]:
    yield (
        "Effects are differences in expected item score between people with the same trait, "
        "averaged over the focal group's trait distribution, with 95% intervals by the delta "
        "method. A flagged item was graded by the largest unsigned difference between two groups, "
        f"per point of the item: negligible below {SIZES['moderate']:.2f}, large from "
        f"{SIZES['large']:.2f}, and otherwise moderate (the limits of Dorans & Holland, 1993)."
    )
    if analysis.freed and analysis.whole_test[0] is not None:
        yield (
            "Effects on the total score and on the latent means come from a final model in which "
            f"{counted(len(analysis.freed), 'item')} could differ between groups "
            f"({', '.join(analysis.freed)}) and all others were equal."
        )
    ran = analysis.result.sensitivity.dropna(subset="agrees").index
    if len(ran):
        names = "; ".join(ran).replace("Haenszel", "Haenszel (Holland & Thayer, 1988)")
        yield f"As a sensitivity analysis, the tests were repeated with: {names}."
