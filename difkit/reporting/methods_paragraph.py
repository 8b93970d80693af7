"""A paragraph for a paper, on what the analysis did. `references` has the works that it cites."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from difkit.basics.arrays import MISSING
from difkit.basics.version import VERSION
from difkit.basics.words import counted
from difkit.fitting.calibration import GUESSING_SD
from difkit.fitting.tidying import FEWEST_IN_CATEGORY, FEWEST_IN_GROUP
from difkit.irt.families import FAMILIES
from difkit.methods.detect.item_effects import SIZES
from difkit.reporting.analysis import Analysis
from difkit.results.adjustment import ADJUSTMENTS

ADJUSTMENT_SOURCES = {"bh": " (Benjamini & Hochberg, 1995)", "holm": " (Holm, 1979)"}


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
        *_check_sentences(analysis),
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


def _check_sentences(analysis: Analysis) -> Iterator[str]:
    if analysis.ets_classes[0] is not None:
        score = "the anchors and the item" if analysis.result.anchors else "a purified total score"
        yield f"Binary items were also given ETS classes (Zieky, 1993), matching on {score}."
    if analysis.distractors[0] is not None:
        yield (
            "The wrong options were compared between groups (Green et al., 1989) by generalised "
            "Mantel-Haenszel tests."
        )
    overall = "M2 (Maydeu-Olivares & Joe, 2005)"
    by_item = "S-X² (Orlando & Thissen, 2000)"
    if (analysis.data.n_categories > 2).any():
        overall = "C2 (Cai & Monroe, 2014)"
        by_item = "S-X² (Orlando & Thissen, 2000; Kang & Chen, 2008)"
    checks = {
        f"overall fit by {overall}": analysis.model_fit,
        f"item fit by {by_item}": analysis.item_fit,
        "local dependence by Q3 (Yen, 1984)": analysis.local_dependence,
    }
    if made := [name for name, (table, _) in checks.items() if table is not None]:
        yield f"The final model was checked for {', and for '.join(made)}."
