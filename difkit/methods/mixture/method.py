"""`mixture`: DIF between classes of people that nobody recorded (Rost, 1990)."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from difkit.anchors import are_selected, resolve_anchors
from difkit.basics.arguments import check_choice, check_whole
from difkit.basics.arrays import Ints
from difkit.fitting.calibration import ModelChoice, item_models
from difkit.fitting.causes import as_one_group, named_causes
from difkit.fitting.effects import EXPECTED_SCORE
from difkit.fitting.model_choice import calibrate
from difkit.fitting.requirements import require_class_data, require_one_model
from difkit.irt.layout import MEAN
from difkit.irt.solver.mixture import MixtureEstimate
from difkit.methods.mixture.item_tests import class_tests, no_tests
from difkit.methods.mixture.result import MixtureResult
from difkit.methods.mixture.search import Search, Solution, class_names
from difkit.methods.options import CRITERIA, Criterion
from difkit.responses import Responses
from difkit.results import Adjustment, Effect, check_decision_rule
from difkit.results.reasons import NO_NOTE, Note, Reason

MOST_CLASSES, MOST_PARAMETERS, MOST_SCORES = 6, 600, 20_000_000  # the last: people x parameters
PEOPLE_A_CLASS = 50  # fewer are refused
EMPTY = 15  # a class with fewer people describes those very people, and no population
EFFECT = Effect(
    EXPECTED_SCORE.name,
    "a class's expected item score minus that of equally able people in class 1. Negative: the "
    "item favours class 1. With several classes, the largest.",
    with_several="",
)


def mixture(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    classes: int | None = None,
    covariates: str | Iterable[str] = (),
    criterion: Criterion = "bic",
    starts: int = 10,
    seed: int = 0,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
) -> MixtureResult:
    """Look for latent classes of people, and test each binary item for DIF between them.

    A person's likelihood is the sum over classes of (the class's share) x (the likelihood under
    its own items and trait). Class 1 is the largest, and the reference. The recorded groups are not
    used, unless their column is among the `covariates`.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the names of items that are equal in all classes. By default they are selected.
        model: "2pl" (the default) or "rasch", which invents classes if the slopes are unequal.
        classes: how many, up to 6. By default one is added for as long as the `criterion` improves.
        covariates: columns that predict a person's class, in a multinomial logistic regression.
        criterion: "bic", or "aic", which finds more classes, real or not.
        starts: how many climbs from random points, for each number of classes.
        seed: draws those points.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.

    Returns:
        A `MixtureResult`: see its `.classes`, `.fits`, `.profiles`, `.membership` and `.table`.

    Reference:
        Rost, J. (1990). Rasch models in latent classes: An integration of two approaches to item
            analysis. Applied Psychological Measurement, 14, 271-282.

    >>> import difkit as dk
    >>> from difkit.simulation.hidden_classes import hidden_classes
    >>> result = dk.mixture(hidden_classes().sample(seed=2), model="rasch", starts=3)
    >>> result.n_classes, result.flagged
    (2, ['item02', 'item04', 'item06', 'item08', 'item10', 'item12'])
    """
    check_decision_rule(adjust, alpha)
    check_choice("criterion", criterion, CRITERIA)
    check_whole("classes", 1 if classes is None else classes, 1, MOST_CLASSES)
    check_whole("starts", starts, 1, 1000)
    check_whole("seed", seed, 0, 2**31)
    require_class_data(data, "dk.mixture")
    require_one_model(model, item_models(data, model), ("rasch", "2pl"), "dk.mixture")

    # 1. Choose the model. The recorded groups can at most predict a person's class.
    everyone, (_, causes) = as_one_group(data), named_causes(data, covariates)
    search = Search(calibrate(everyone, model or "2pl"), causes.values)
    calibration, name = search.calibration, criterion.upper()
    named = None if anchors is None else resolve_anchors(calibration, anchors)[1]
    if obstacle := _obstacle(search, classes or 2):
        raise ValueError(obstacle)

    # 2. Fit one class, two, and so on, each with its own items, while the criterion improves.
    solutions: list[Solution] = []
    for n in range(1, (classes or MOST_CLASSES) + 1):
        solutions.append(search.solve(n, starts, seed))
        fits = _compare(search, solutions)
        without_empty_class = fits[fits["smallest"] >= EMPTY]
        preferred = int(without_empty_class.nsmallest(1, name).index[0])
        if classes is None and (preferred < n or n == MOST_CLASSES or _obstacle(search, n + 1)):
            break
    n_classes = classes or preferred
    fit, shared = solutions[n_classes - 1].best, np.array([], dtype=int)
    if model is None and n_classes > 1 and fit.sizes.min() >= EMPTY:
        _refuse_guessing(search, fit, float(fits[name][n_classes]), name)

    # 3. Link the classes by anchors, unless there is reason to doubt them.
    # Where a class is not needed, its parameters have no true values, and a test of them no level.
    doubt = _doubt(fit)
    if preferred < n_classes and fit.sizes.min() >= EMPTY:
        doubt = Reason.FEWER_CLASSES.note(criterion=name, classes=preferred)
    if n_classes > 1 and not doubt:
        shared = search.select_anchors(fit) if named is None else named
        fit = search.link(fit, shared)
        doubt = _doubt(fit) or _unlinked(fit)

    # 4. Form each item's statistic between the classes, v' inv(S) v.
    n_items = len(data.items)
    if n_classes == 1 and classes is None:
        findings = no_tests(n_items, 1, Reason.ONE_CLASS_FOUND.note(criterion=name), p=1)
    elif n_classes == 1:
        findings = no_tests(n_items, 1, Reason.ONE_CLASS.note())
    elif doubt:
        findings = no_tests(n_items, n_classes, doubt)
    else:
        findings = class_tests(search, fit, shared)

    # 5. Decide.
    notes = _notes(fits, n_classes, name, doubt, shared if named is None else None)
    return MixtureResult.of(
        f"Mixture {calibration.model_name} model",
        data,
        findings,
        EFFECT,
        adjust=adjust,
        alpha=alpha,
        reference=class_names(1)[0],
        effect_sizes=lambda: {"signed_difference": findings.by_comparison["total"].effect},
        anchors=tuple(data.items[j] for j in shared),
        anchors_selected=are_selected(anchors),
        notes=(*causes.notes, *notes),
        search=search,
        estimate=fit,
        fits=fits,
        predictors=causes.names,
    )


def _refuse_guessing(search: Search, fit: MixtureEstimate, criterion: float, name: str) -> None:
    """Guessing can pass for a class, and classes for guessing. Stop unless it is the classes.

    It is, if they describe the answers better than one class with guessing does, and no guessing
    is left within them.
    """
    one_class = calibrate(search.calibration.data, None)
    if "3pl" not in one_class.models:
        return
    guessing = one_class.fit_separately()
    cost = 2 if name == "AIC" else np.log(search.counts.sum())
    if -2 * guessing.loglik + cost * guessing.model.n_free < criterion:
        why = f"by {name}, one class with guessing describes them better than any classes do"
    elif _guessing_fits_better(search.as_groups(fit.point.membership)):
        why = "it shows within the classes too"
    else:
        return
    raise ValueError(
        f"These answers show guessing, which dk.mixture lacks and may mistake for a class: {why}. "
        "Insist with model='2pl', and read the classes with that in mind."
    )


def _guessing_fits_better(classes: Responses) -> bool:
    """Does the 3PL beat the 2PL on the whole test? Single items would by chance, as the classes
    are only estimated."""
    without, guessing = (calibrate(classes, model).fit_separately() for model in ("2pl", "3pl"))
    return guessing.objective > without.objective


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


def _doubt(fit: MixtureEstimate) -> Note:
    """Why these classes cannot be compared, if there is a reason."""
    if (smallest := fit.sizes.min()) < EMPTY:
        return Reason.EMPTY_CLASS.note(people=smallest)
    return Reason.NO_MAXIMUM.note() if fit.covariance is None else NO_NOTE


def _unlinked(fit: MixtureEstimate) -> Note:
    lost = np.isnan(fit.errors[:, MEAN])
    name = class_names(len(lost))[lost.argmax()]
    return Reason.UNLINKED.note(group=name) if lost.any() else NO_NOTE


def _notes(
    fits: pd.DataFrame, n_classes: int, criterion: str, doubt: Note, selected: Ints | None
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
