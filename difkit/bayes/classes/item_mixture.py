"""`item_mixture`: classes of items, with and without DIF (Soares, Goncalves and Gamerman, 2009)."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from difkit.anchors import resolve_anchors
from difkit.anchors.selection import choose_anchors
from difkit.basics.arguments import check_choice
from difkit.basics.arrays import Floats, Ints
from difkit.basics.words import counted
from difkit.bayes.classes.model import ItemClasses, distinct_answers
from difkit.bayes.classes.result import ItemMixtureResult, item_mixture_result
from difkit.bayes.compile import cmdstan_folder
from difkit.bayes.expected_time import LONGEST_WAIT, announce, gradient_seconds, in_words
from difkit.bayes.limits import require_few_parameters
from difkit.bayes.progress import Progress
from difkit.bayes.properties import Properties, property_table
from difkit.bayes.sampling import Settings, nuts
from difkit.fitting.calibration import Calibration, ModelChoice, item_models
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.requirements import require_class_data, require_one_model
from difkit.responses import Responses
from difkit.results import check_decision_rule

MODELS = ("rasch", "1pl", "2pl", "3pl")
FEWEST_PEOPLE = 20  # in a group; with fewer, the probabilities only repeat the prior
FINITE = {"slope": (1.0, 1.5), "intercept": (0.0, 3.0)}  # priors for the fit that gives the start
STEPS_IN_DRAW = 20
BACKWARD = -0.3  # a slope below this is no accident


def item_mixture(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    properties: Properties = None,
    spike: float = 0.08,
    engine: Literal["nuts"] | None = None,
    alpha: float = 0.05,
    chains: int = 2,
    draws: int = 1500,
    warmup: int = 150,
    retries: int = 2,
    seed: int = 0,
    progress: bool = True,
    options: int = 4,
) -> ItemMixtureResult:
    """Give each binary item its posterior probability of DIF, with no anchors named.

        each gap ~ (1 - share) * normal(0, spike) + share * normal(properties @ gamma, tau)

    A gap is a focal group's difficulty or log slope minus the reference group's. The probability of
    DIF is that of the second class. The model assumes that the clean items outnumber any set of
    items that share one amount of DIF.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: none are needed. Any that you name have no DIF at all.
        model: "rasch", "2pl" or "3pl". By default the data decide between the last two.
        properties: what may explain the size of the DIF: a DataFrame with a row per item, or
            {name: a value for each item}.
        spike: the SD of a clean item's gaps: in difficulty, as a share of the trait's SD, and in
            log slope. Gaps of about twice this count as no DIF. A narrower spike needs more draws.
        engine: by default, data on which NUTS would take over two minutes are refused. "nuts" runs
            it all the same, and says first how long it should take.
        alpha: an item is flagged if `p`, its probability of being clean, is below this.
        chains: how many chains to run, at least two.
        draws: how many draws to keep from each chain.
        warmup: each chain's steps before those.
        retries: how many longer runs the fit gets if it fails its checks.
        seed: the same seed gives the same draws.
        progress: False hides the progress bar.
        options: the number of answer options, which centres the prior on guessing.

    Returns:
        An `ItemMixtureResult`: the common result, with `.probabilities` and `.explanation`.

    Reference:
        Soares, T. M., Goncalves, F. B., and Gamerman, D. (2009). An integrated Bayesian model for
        DIF analysis. Journal of Educational and Behavioral Statistics, 34, 348-377.

    >>> import difkit as dk
    >>> result = dk.item_mixture(dk.datasets.math_exam(), model="rasch")
    >>> bool(result.probabilities["planning"] > 0.99 > 0.5 > result.probabilities["deriv"])
    True
    """
    check_decision_rule("none", alpha)
    if engine is not None:
        check_choice("engine", engine, ["nuts"])
    if not 0.01 <= spike <= 0.2:
        raise ValueError(f"spike={spike!r} must lie between 0.01 and 0.2, well inside real DIF.")
    settings = Settings(chains, draws, warmup, retries, seed, progress, target_accept=0.85)
    require_class_data(data, "dk.item_mixture")
    require_one_model(model, item_models(data, model), MODELS, "dk.item_mixture")
    _require_size(data)
    cmdstan_folder()  # say at once if it is missing

    # 1. Choose the item model, and with it the prior on guessing.
    with Progress("Choosing the model" if progress else None):
        if engine is None and model is None:  # refuse at once what even the 2PL makes too slow
            _require_time(Calibration.of(data, item_models(data, "2pl"), options), settings, engine)
        chosen = calibrate_groups(data, model, options)
    _require_time(chosen, settings, engine)
    data = chosen.data
    # One common slope on a standard trait is the Rasch model, with gaps in the trait's SDs.
    models = tuple("1pl" if name == "rasch" else name for name in chosen.models)
    calibration = Calibration.of(data, models, options, {**FINITE, **(chosen.priors or {})})

    # 2. Say which items may have DIF, and what may explain it.
    named = np.array([], dtype=int)
    if anchors is not None:
        calibration, named = resolve_anchors(calibration, anchors)
    studied = np.setdiff1d(np.arange(len(data.items)), named)
    terms, columns, notes = _code_properties(properties, data, studied)

    # 3. Sample the gaps.
    with Progress("Finding a start" if progress else None):
        link = _link(calibration, named)
    program = ItemClasses(calibration, chosen.prior, studied, columns, link, spike)
    found = nuts(
        "item_classes",
        program.stan_data,
        settings,
        checked=[name for name, values in program.start.items() if values.size],
        init=program.draw_start,
        covariance=program.covariance,
        label="Item classes",
    )

    # 4. Average each gap's probability of DIF over the draws, and decide.
    name = f"Item mixture, {chosen.model_name} model"
    return item_mixture_result(name, program, found, terms, (*chosen.notes, *notes), alpha)


def _require_size(data: Responses) -> None:
    data.require_groups()
    if (fewest := int(data.group_sizes.min())) < FEWEST_PEOPLE:
        raise ValueError(
            f"Group {data.groups[data.group_sizes.argmin()]!r} has {counted(fewest, 'person')}, "
            f"and dk.item_mixture needs {FEWEST_PEOPLE} in each. Merge the group, or leave it out."
        )
    require_few_parameters(data, len(data.focal_groups), "dk.item_mixture", "dk.wald")


def _require_time(calibration: Calibration, settings: Settings, engine: str | None) -> None:
    """No normal curve can stand in for a posterior of classes, so there is no quicker engine."""
    sample = distinct_answers(calibration)
    n_parameters = sample.n_groups * sample.layout.n_parameters
    n_gradients = settings.chains * (settings.warmup + settings.draws) * STEPS_IN_DRAW
    seconds = n_gradients * gradient_seconds(sample, calibration.classical, n_parameters)
    if engine is None and seconds > LONGEST_WAIT:
        raise ValueError(
            f"dk.item_mixture would take {in_words(seconds)} or more on these data. Use dk.wald or "
            "dk.bayesian_mimic, which are quick at any size, or insist with engine='nuts'."
        )
    if engine is not None and settings.progress:
        announce("NUTS", seconds)


def _link(calibration: Calibration, named: Ints) -> Floats:
    """Where the chains start: on the scale on which most items agree. They are free to leave it."""
    data = calibration.data
    anchors = named if len(named) else data.positions(choose_anchors(calibration))
    table = calibration.finite_table(calibration.fit(calibration.equal(anchors), covariance=False))
    slopes = np.average(table[:, calibration.layout.slopes], 0, calibration.answered + 1e-9)
    if slopes.min() < BACKWARD:
        raise ValueError(
            f"Item {data.items[slopes.argmin()]!r} runs against the other items, but this model's "
            "slopes are positive. Turn it round with dk.read(..., reverse=...), or leave it out."
        )
    return table


def _code_properties(
    properties: Properties, data: Responses, studied: Ints
) -> tuple[tuple[str, ...], Floats, list[str]]:
    """Names and columns for the studied items. Numbers are standardised, to suit the prior."""
    is_studied = np.isin(np.arange(len(data.items)), studied)
    columns, notes = {"intercept": np.ones(len(studied))}, []
    for name, values in property_table(properties, data.items, is_studied)[is_studied].items():
        if values.isin([0, 1]).all():
            columns[str(name)] = values.to_numpy()
            continue
        mean, sd = values.mean(), values.std(ddof=0)
        columns[f"{name} (per SD)"] = (values.to_numpy() - mean) / sd
        notes.append(f"Effects of {name} are per SD ({sd:.4g}) above its mean ({mean:.4g}).")
    return tuple(columns), np.column_stack(list(columns.values())), notes
