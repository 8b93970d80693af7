"""`mixture`: DIF between classes of people that nobody recorded (Rost, 1990)."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from difkit.anchors import are_selected, resolve_anchors
from difkit.basics.arguments import check_choice, check_whole
from difkit.basics.arrays import Ints
from difkit.fitting.calibration import ModelChoice
from difkit.fitting.causes import Causes, causes_of
from difkit.fitting.model_choice import calibrate
from difkit.irt.layout import MEAN
from difkit.irt.solver.mixture import MixtureEstimate
from difkit.methods.mixture.item_tests import class_tests, no_tests
from difkit.methods.mixture.limits import require_binary_test
from difkit.methods.mixture.result import EFFECT_MEANING, EFFECT_NAME, MixtureResult
from difkit.methods.mixture.search import Search, Solution, class_names
from difkit.responses import EVERYONE, Responses
from difkit.results import check_decision_rule

MOST_CLASSES, MOST_PARAMETERS, MOST_SCORES = 6, 600, 20_000_000  # the last: people x parameters
PEOPLE_A_CLASS = 50  # fewer are refused
EMPTY = 15  # a class with fewer people describes those very people, and no population


def mixture(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    classes: int | None = None,
    covariates: str | Iterable[str] = (),
    criterion: str = "bic",
    starts: int = 10,
    seed: int = 0,
    adjust: str = "bh",
    alpha: float = 0.05,
) -> MixtureResult:
    """Look for latent classes of people, and test each binary item for DIF between them.

    Class 1 is the largest, and the reference. The recorded groups are not used, unless their
    column is among the `covariates`.

    anchors: items that are equal in all classes. By default they are selected.
    model: "2pl" (the default) or "rasch", which invents classes if the slopes are unequal.
    classes: how many. By default one is added for as long as the `criterion` improves.
    covariates: columns that predict a person's class, in a multinomial logistic regression.
    criterion: "bic", or "aic", which finds more classes, real or not.
    starts: how many climbs, from points drawn with `seed`, for each number of classes.

    >>> import difkit as dk
    >>> from difkit.simulation.hidden_classes import hidden_classes
    >>> result = dk.mixture(hidden_classes().sample(seed=2), model="rasch", starts=3)
    >>> result.n_classes, result.flagged
    (2, ['item02', 'item04', 'item06', 'item08', 'item10', 'item12'])
    """
    check_decision_rule(adjust, alpha)
    check_choice("criterion", criterion, ("bic", "aic"))
    check_whole("classes", 1 if classes is None else classes, 1, MOST_CLASSES)
    check_whole("starts", starts, 1, 1000)
    check_whole("seed", seed, 0, 2**31)
    require_binary_test(data, model, ("rasch", "2pl"), "dk.mixture")
    everyone = replace(data, membership=np.zeros_like(data.membership), groups=(EVERYONE,))
    causes = _predictors(data, everyone, covariates)
    search = Search(calibrate(everyone, model or "2pl"), causes.values)
    calibration, name = search.calibration, criterion.upper()
    named = None if anchors is None else resolve_anchors(calibration, anchors)[1]
    if obstacle := _obstacle(search, classes or 2):
        raise ValueError(obstacle)
    if model is None and "3pl" in calibrate(everyone, None).models:
        raise ValueError(
            "These answers show guessing, which dk.mixture lacks and may mistake for a class. "
            "Insist with model='2pl', and read the classes with that in mind."
        )

    solutions: list[Solution] = []
    for n in range(1, (classes or MOST_CLASSES) + 1):
        solutions.append(search.solve(n, starts, seed))
        fits = _compare(search, solutions)
        preferred = int(fits[fits["smallest"] >= EMPTY].nsmallest(1, name).index[0])
        if classes is None and (preferred < n or n == MOST_CLASSES or _obstacle(search, n + 1)):
            break
    n_classes = classes or preferred
    fit, shared = solutions[n_classes - 1].best, np.array([], dtype=int)

    # Where a class is not needed, its parameters have no true values, and a test of them no level.
    doubt = _doubt(fit)
    if preferred < n_classes and fit.sizes.min() >= EMPTY:
        doubt = f"{name} prefers {preferred}, so these classes may be chance; ask for fewer"
    if n_classes > 1 and not doubt:
        shared = search.select_anchors(fit) if named is None else named
        fit = search.link(fit, shared)
        doubt = _doubt(fit) or _unlinked(fit)
    if n_classes == 1:
        found_none = (f"{name} finds one class", 1) if classes is None else ("one class", np.nan)
        omnibus, by_class = no_tests(len(data.items), 1, *found_none)
    elif doubt:
        omnibus, by_class = no_tests(len(data.items), n_classes, doubt)
    else:
        omnibus, by_class = class_tests(search, fit, shared)

    return MixtureResult(
        method=f"Mixture {calibration.model_name} model",
        items=data.items,
        reference=class_names(1)[0],
        comparisons=class_names(n_classes)[1:],
        omnibus=omnibus,
        by_comparison=by_class,
        effect_name=EFFECT_NAME,
        effect_meaning=EFFECT_MEANING,
        effect_sizes=lambda: {"signed_difference": by_class["total"].effect},
        anchors=tuple(data.items[j] for j in shared),
        anchors_selected=are_selected(anchors),
        notes=(
            *causes.notes,
            *_notes(fits, n_classes, name, doubt, shared if named is None else None),
        ),
        adjust=adjust,
        alpha=alpha,
        search=search,
        estimate=fit,
        fits=fits,
        predictors=causes.names,
    )


def _predictors(data: Responses, everyone: Responses, covariates: str | Iterable[str]) -> Causes:
    names = [covariates] if isinstance(covariates, str) else list(covariates)
    if not names:
        return Causes((), np.empty((len(data.answers), 0)), ())
    if data.focal_groups and data.group_name in names:
        return causes_of(data, [name for name in names if name != data.group_name])
    return causes_of(everyone, names)


def _obstacle(search: Search, n_classes: int) -> str:
    """Why so many classes cannot be fitted, or ""."""
    n_people, n_items = search.calibration.data.answers.shape
    size = search.n_parameters(n_classes)
    if n_people < (needed := max(PEOPLE_A_CLASS * n_classes, size)):
        return (
            f"{n_people} people are too few for {n_classes} classes on {n_items} items: it takes "
            f"at least {needed}, and usually ten times as many. Test recorded groups with dk.wald."
        )
    if size >= 2**n_items:
        return f"{n_items} items cannot identify {n_classes} classes. Ask for fewer."
    if size > MOST_PARAMETERS or size * len(search.counts) > MOST_SCORES:
        return (
            f"{n_classes} classes have {size} parameters here. dk.mixture takes {MOST_PARAMETERS}, "
            f"and {MOST_SCORES:,} for people times parameters. Use fewer classes, items or people."
        )
    return ""


def _compare(search: Search, solutions: list[Solution]) -> pd.DataFrame:
    index = pd.RangeIndex(1, len(solutions) + 1, name="classes")
    loglik = np.array([solution.best.point.loglik for solution in solutions])
    size = np.array([search.n_parameters(n) for n in index])
    columns = {
        "loglik": loglik,
        "parameters": size,
        "AIC": -2 * loglik + 2 * size,
        "BIC": -2 * loglik + np.log(search.counts.sum()) * size,
        "smallest": [solution.best.sizes.min() for solution in solutions],
        "starts": [len(solution.logliks) for solution in solutions],
        "at_best": [solution.times_found for solution in solutions],
    }
    return pd.DataFrame(columns, index)


def _doubt(fit: MixtureEstimate) -> str:
    """Why these classes cannot be compared, or ""."""
    if (smallest := fit.sizes.min()) < EMPTY:
        return f"the last class is all but empty ({smallest:.0f} people); ask for fewer"
    if fit.covariance is None:
        return "the fit reached no proper maximum; try fewer classes or more starts"
    return ""


def _unlinked(fit: MixtureEstimate) -> str:
    lost = np.isnan(fit.errors[:, MEAN])
    return f"the anchors do not fix the scale of class {lost.argmax() + 1}; add anchors" * bool(
        lost.any()
    )


def _notes(
    fits: pd.DataFrame, n_classes: int, criterion: str, doubt: str, selected: Ints | None
) -> list[str]:
    scores = ", ".join(f"{n}: {value:,.1f}" for n, value in fits[criterion].items())
    notes = [f"{criterion} by number of classes (low is good): {scores}."]
    for n in fits.index[(fits["smallest"] < EMPTY) & (fits.index > n_classes)]:
        notes.append(f"The fit of {n} classes was passed over, because one is all but empty.")
    if doubt and n_classes > 1:
        notes.append(f"No item is tested: {doubt}.")
    if n_classes > 1 and fits.loc[n_classes, "at_best"] == 1:
        notes.append("Only one start reached this fit, so a better one may exist. Raise `starts`.")
    if selected is not None and len(selected):
        notes.append("The anchors were selected as the items on which the classes agree best.")
    return notes
