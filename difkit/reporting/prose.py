"""The sentences of a report that depend on what was found."""

import numpy as np
from scipy.special import expit

from difkit.basics.version import VERSION
from difkit.basics.words import counted, listed
from difkit.fitting.calibration import GUESSING_SD
from difkit.reporting.analysis import Analysis
from difkit.results.adjustment import ADJUSTMENTS
from difkit.results.result import ANCHORS_COUNT

MODELS = {
    "rasch": "the Rasch model",
    "1pl": "the one-parameter logistic model",
    "2pl": "the two-parameter logistic model",
    "3pl": "the three-parameter logistic model",
    "graded": "the graded response model",
}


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
        lines = [f"{len(flagged)} of {tested} {verb} DIF{order}: {listed(flagged, 15)}."]
    else:
        lines = [
            f"No DIF was found in the {tested}. That does not prove that there is none: "
            "a small effect or a small group can hide it."
        ]
    if near := analysis.near_misses:
        lines.append(
            f"Below {result.alpha:g} only before adjusting for the number of tests, and so not "
            f"flagged: {listed(near, 15)}. Chance alone puts about "
            f"{result.alpha * (n_tested - len(flagged)):.1f} of the unflagged items there."
        )
    if flagged:
        lines += _consequences(analysis)
    return lines


def _consequences(analysis: Analysis) -> list[str]:
    table, reference = analysis.whole_test[0], analysis.data.reference
    if table is None or (known := table.dropna(subset=["signed_difference", "gap_change"])).empty:
        return []
    several = len(table) > 1
    group = str(known["signed_difference"].abs().idxmax())
    points = known["signed_difference"][group]
    score = (
        f"On the whole test of {(analysis.data.n_categories - 1).sum()} points, DIF puts people in "
        f"group {group} on average {abs(points):.2f} points {'below' if points < 0 else 'above'} "
        f"those with the same trait in group {reference}{', the most of any group' * several}."
    )
    group = str(known["gap_change"].abs().idxmax())
    gap = (
        f"Allowing for the DIF takes the gap between {group} and {reference} from "
        f"{known['gap_ignoring_dif'][group]:+.2f} to {known['gap_modelling_dif'][group]:+.2f} "
        f"standard deviations{', the largest change of any group' if several else ''}."
    )
    return [score, gap]


def cautions(analysis: Analysis) -> list[str]:
    """Reasons not to take the summary at its word."""
    result, lines = analysis.result, []
    if untested := result.untested:
        lines.append(
            f"{counted(len(untested), 'item')} could not be tested, and may have DIF: "
            f"{listed(untested)}. The table of tests gives the reasons."
        )
    if doubtful := analysis.doubtful_anchors:
        lines.append(
            f"Anchors that seem to have DIF themselves: {listed(doubtful)}. "
            "All tests, effects and gaps are measured against the anchors."
        )
    if len(analysis.flagged) > len(result.items) / 2:
        lines.append(
            "Most items are flagged. In a large sample even a trivial difference is significant, "
            "so go by the effect sizes. If those are large, the test may not measure the same "
            "thing in all groups, and other anchors would give other gaps."
        )
    if analysis.flagged and analysis.whole_test[0] is None:
        lines.append(f"The effect on test scores is unknown. {analysis.whole_test[1]}")
    signs = analysis.data.check.warnings()
    if len(signs) > 4:
        signs[3:] = [f"The data check below has {len(signs) - 3} more warnings."]
    return [*lines, *signs]


def methods(analysis: Analysis) -> str:
    """A paragraph for a paper."""
    data, result = analysis.data, analysis.result
    sizes = [f"{g} (n = {n:,})" for g, n in zip(data.groups, data.group_sizes, strict=True)]
    if analysis.ranking is None:
        chosen = "specified by the analyst"
    else:
        chosen = (
            "selected from the data: each group was calibrated separately, the scales were linked "
            "by the transformation on which most items agreed, and the items that fitted it best "
            "were taken"
        )
    outcome = (
        f"Of {counted(len(analysis.tested), 'item')} tested, {len(analysis.flagged) or 'none'} "
    )
    outcome += "was flagged" if len(analysis.flagged) < 2 else "were flagged"
    if result.untested:
        outcome += f"; another {len(result.untested)} could not be tested"
    by_ratio = int(analysis.tested["statistic"].isna().sum())
    sentences = [
        f"We tested {counted(len(data.items), 'item')} for differential item functioning (DIF) by "
        f"{data.group_name} in {counted(len(data.answers), 'person')}, comparing "
        f"{', '.join(sizes[1:])} with the reference group, {sizes[0]}.",
        *_model_sentences(analysis),
        f"The groups were linked through {counted(len(result.anchors), 'anchor item')} "
        f"({', '.join(result.anchors)}), {chosen}.",
        "For each other item, the equality of all its parameters across groups was tested with "
        "the improved Wald test (Wald-1; Langer, 2008; Woods, Cai & Wang, 2013), "
        f"using {_covariance(analysis)}.",
        f"For {counted(by_ratio, 'item')} without a finite estimate, a likelihood-ratio test took "
        "its place." * bool(by_ratio),
        f"Items were flagged at the {result.alpha:g} level, with {ADJUSTMENTS[result.adjust]} for "
        "multiple testing.",
        ANCHORS_COUNT * (result.anchors_selected and result.adjust != "none"),
        f"{outcome}.",
        "Effect sizes are differences in expected item score between people with the same trait, "
        "averaged over the focal group's trait distribution.",
        "Effects on the total score and on the latent means come from a final model in which only "
        "the parameters found to differ, and those of untested items, were free."
        * bool(analysis.flagged and analysis.whole_test[0] is not None),
        f"The analysis used difkit {VERSION}.",
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def _model_sentences(analysis: Analysis) -> list[str]:
    data, calibration = analysis.data, analysis.result.fit.calibration
    counts = {name: calibration.models.count(name) for name in MODELS if name in calibration.models}
    models = " and ".join(
        MODELS[name] + f" ({counted(n, 'item')})" * (len(counts) > 1) for name, n in counts.items()
    )
    spread = "mean" if "rasch" in counts else "mean and standard deviation"
    sentences = [
        f"We fitted {models} to all groups at once by marginal maximum likelihood, with a normal "
        f"trait in each group whose {spread} {'was' if 'rasch' in counts else 'were'} fixed in the "
        "reference group and estimated in the others."
    ]
    if "3pl" in counts:
        mean, sd = (calibration.priors or {}).get("guessing") or (calibration.guessing, GUESSING_SD)
        sentences.append(
            f"The logit of each guessing parameter had a normal prior with mean {mean:.2f} "
            f"(a probability of {expit(mean):.2f}) and standard deviation {sd:g}."
        )
        if calibration.shares_guessing:
            sentences.append("Each item's guessing was held equal across groups.")
    if analysis.model_from_data:
        sentences.append(
            "The choice between two and three parameters for binary items was made from the data, "
            "by comparing likelihoods in separately calibrated groups."
        )
    if data.weights is not None:
        sentences.append("The likelihood was weighted by the sampling weights.")
    if missing := float(np.mean(data.check.items["missing"])):
        share = f"{missing:.1%}" if missing >= 0.001 else "under 0.1%"
        sentences.append(f"Missing answers ({share}) were treated as missing at random.")
    return sentences


def _covariance(analysis: Analysis) -> str:
    cluster = analysis.data.cluster
    if cluster is not None:
        clusters = counted(int(cluster.max()) + 1, "cluster")
        return f"a sandwich covariance matrix over the {clusters} and an F reference distribution"
    if analysis.result.fit.se == "sandwich":
        return "a sandwich covariance matrix"
    return "the observed information matrix"
