"""Test each item by comparing two nested models: the item equal in the groups, and the item free.

The likelihood-ratio test compares their heights, and the Lagrange multiplier test looks at the
slope of the likelihood at the restricted one. Both go through the same sequence of models.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.fitting.calibration import Calibration
from difkit.fitting.conditional import conditional_tests
from difkit.fitting.contrasts import Contrasts, contrasts_of
from difkit.fitting.effects import signed_difference
from difkit.fitting.fit import IRTFit
from difkit.fitting.wald_tests import LikelihoodRatio
from difkit.irt.solver.arrow import Inverse
from difkit.irt.solver.evaluation import Evaluation
from difkit.irt.solver.model import FIXED, Model
from difkit.irt.solver.newton import Estimate
from difkit.irt.solver.precision import QUADRATURE_ERROR
from difkit.results import Findings, Tests, largest
from difkit.results.reasons import ANCHOR, NO_NOTE, Note, Reason, joined, notes_of

FEWEST_FOR_SCORE_TEST = 5  # of each answer in each group
ERRATIC = 1.5  # a score statistic this many times its cross-product version is not believed


class NestedModels:
    """The models around a baseline, in which the `anchors` are equal and other items free.

    A constraint is a (groups, parameters) mask of what is equal to the reference group's.
    """

    def __init__(self, calibration: Calibration, anchors: Ints, fitted: Estimate | None = None):
        self.calibration = calibration
        self.baseline = np.tile(calibration.equal(anchors), (len(calibration.data.groups), 1))
        self.fitted = fitted or calibration.fit(self.baseline)
        self._recent: dict[tuple[bytes, bool], Estimate] = {}

    def pair(self, item: int) -> tuple[Flags, Flags]:
        """The baseline with this item equal in all groups, and with it free."""
        columns = self.calibration.layout.item == item
        return self.baseline | columns, self.baseline & ~columns

    def fit(self, equal: Flags, *, covariance: bool) -> Estimate:
        if np.array_equal(equal[1:], self.baseline[1:]):
            return self.fitted
        # Neighbouring tests share a model, so the last few are kept.
        key = (equal[1:].tobytes(), covariance)
        if key not in self._recent:
            self._recent = dict(list(self._recent.items())[-4:])
            self._recent[key] = self.calibration.fit(
                equal, self.fitted, covariance=covariance, nested=True
            )
        return self._recent[key]

    def df(self, item: int, restricted: Flags, free: Flags) -> int:
        """How many more parameters the item has when free, in the groups that answered it."""
        calibration = self.calibration
        if np.count_nonzero(calibration.sample.category_counts[:, item].sum(axis=0)) < 2:
            return 0
        own = np.ix_(calibration.answered[:, item] > 0, calibration.layout.item == item)
        fewer, more = (set(calibration.labels(equal)[own].flat) for equal in (restricted, free))
        return len(more - {FIXED}) - len(fewer - {FIXED})

    def likelihood_ratio(self, restricted: Flags, free: Flags) -> tuple[float, Note]:
        """Twice the gain in log-likelihood (plus log prior, if any), or NaN and the reason."""
        low, high = (self.fit(equal, covariance=False) for equal in (restricted, free))
        if high.objective < low.objective - 5 * QUADRATURE_ERROR:  # it stopped at a lower peak
            high = self.calibration.fit(free, low, covariance=False, nested=True)
        gain = high.objective - low.objective
        if not (low.converged and high.converged and gain > -5 * QUADRATURE_ERROR):
            return np.nan, Reason.NOT_CONVERGED.note()
        return 2 * max(gain, 0), NO_NOTE  # within the quadrature's error of zero, it is zero

    def lagrange(self, restricted: Flags, free: Flags) -> tuple[float, Note]:
        """gradient' information^-1 gradient of the free model, at the restricted estimate.

        A few rare answers can make that as large as they like, so such an item gets the likelihood
        ratio instead.
        """
        if self._has_rare_answers(restricted, free):
            statistic, note = self.likelihood_ratio(restricted, free)
            return statistic, note or Reason.RARE_ANSWERS.note()
        estimate, calibration = self.fit(restricted, covariance=True), self.calibration
        if not estimate.converged:
            return np.nan, Reason.NOT_CONVERGED.note()
        # Whatever has no finite estimate stays where it is.
        released = (restricted != free).any(axis=0) & ~estimate.unbounded
        labels = np.where(released, calibration.labels(free), estimate.model.slots)
        labels[released & (labels != FIXED)] += estimate.model.n_free
        model = Model(calibration.sample, labels, estimate.table, estimate.model.prior)
        observed = _score_statistic(model, estimate.point.likelihood)
        # Away from its top a likelihood may hardly curve, and dividing by that curvature explodes.
        steadier = _score_statistic(model, estimate.by_cross_product)
        if steadier * ERRATIC < observed or np.isnan(observed):
            reason = Reason.NOT_DEFINITE if np.isnan(steadier) else Reason.BY_CROSS_PRODUCT
            return steadier, reason.note()
        return observed, NO_NOTE

    def _has_rare_answers(self, restricted: Flags, free: Flags) -> bool:
        """Did some group give one of the tested item's answers very seldom?"""
        layout = self.calibration.layout
        item = layout.item[(restricted != free).any(axis=0).argmax()]
        counts = self.calibration.sample.category_counts[:, item, : layout.n_categories[item]]
        return bool(counts[counts.any(axis=1)].min() < FEWEST_FOR_SCORE_TEST)


def _score_statistic(model: Model, likelihood: Evaluation) -> float:
    here = model.with_prior(likelihood, model.values)
    gradient = model.gradient(here.gradient)
    try:
        return float(gradient @ (Inverse(model.information(here.information or [])) @ gradient))
    except np.linalg.LinAlgError:
        return np.nan


type Statistic = Callable[[NestedModels, Flags, Flags], tuple[float, Note]]


def item_test(
    models: NestedModels, statistic: Statistic, item: int, restricted: Flags, free: Flags
) -> tuple[float, int, Note]:
    """One test's statistic, degrees of freedom and note."""
    if not (df := models.df(item, restricted, free)):
        return np.nan, 0, Reason.NO_PARAMETER.note()
    value, note = statistic(models, restricted, free)
    return value, df, note


def item_likelihood_ratio(fit: IRTFit, contrasts: Contrasts) -> LikelihoodRatio | None:
    """The test of a whole item, for `wald_tests` to fall back on, if it is valid."""
    all_groups_equal = len(contrasts.joint) == len(fit.data.focal_groups)
    if fit.data.is_survey or not all_groups_equal or fit.trouble.unlinked.any():
        return None

    def test(item: int) -> tuple[float, int]:
        models = NestedModels(fit.calibration, fit.anchor_positions, fit.estimate)
        value, df, _ = item_test(models, NestedModels.likelihood_ratio, item, *models.pair(item))
        return value, df

    return test


class NestedTests(Mapping[str, Tests]):
    """`.omnibus`, and as a mapping the tests by focal group, which are fitted on first use.

    `fit` has every tested item free. It gives the effect sizes, and notes on awkward items.
    """

    def __init__(self, models: NestedModels, statistic: Statistic, fit: IRTFit) -> None:
        self.models, self.statistic, self.fit = models, statistic, fit
        layout = fit.calibration.layout
        self.roles = conditional_tests(layout)
        self.studied = np.setdiff1d(np.arange(layout.n_items), fit.anchor_positions).tolist()
        self.effect = signed_difference(fit, contrasts_of(fit.data.groups).matrix)
        self.omnibus = self._collect(
            largest(self.effect),
            {(j,): self._test(j, *models.pair(j), slice(None)) for j in self.studied},
        )

    @property
    def findings(self) -> Findings:
        return Findings(self.fit.data.focal_groups, self.omnibus, self)

    def _test(
        self, item: int, restricted: Flags, free: Flags, groups: slice | list[int]
    ) -> tuple[float, int, Note]:
        value, df, note = item_test(self.models, self.statistic, item, restricted, free)
        trouble = self.fit.trouble
        awkward = (trouble.unseen | trouble.infinite)[groups, item]
        why = joined(trouble.reasons[groups, item][awkward])
        # An awkward item's own reason explains better why it has no parameter to test.
        return value, df, why if why and Reason.NO_PARAMETER in note else why + note

    def _collect(
        self, effect: Floats, found: dict[tuple[int, ...], tuple[float, int, Note]]
    ) -> Tests:
        statistic, df = np.full(effect.shape, np.nan), np.zeros(effect.shape)
        notes = notes_of(effect.shape, ANCHOR)
        for place, test in found.items():
            statistic[place], df[place], notes[place] = test
        return Tests.chi_square(statistic, df, effect, notes)

    @cached_property
    def _by_kind(self) -> dict[str, Tests]:
        layout, table = self.fit.calibration.layout, self.fit.values
        found: dict[str, dict[tuple[int, ...], tuple[float, int, Note]]] = {k: {} for k in self}
        effects = {kind: np.full(self.effect.shape, np.nan) for kind in self.roles}
        for item in self.studied:
            for group in range(1, len(table)):
                place, pair = (item, group - 1), [0, group]
                free = unrestricted = self.models.pair(item)[1]
                for kind, role in self.roles.items():  # each test adds one constraint
                    columns = (layout.item == item) & (layout.role == role)
                    restricted = free.copy()
                    restricted[group, columns] = True
                    found[kind][place] = self._test(item, restricted, free, pair)
                    if found[kind][place][1]:
                        effects[kind][place] = np.mean(table[group, columns] - table[0, columns])
                    free = restricted
                found["total"][place] = self._test(item, free, unrestricted, pair)
        effects["total"] = self.effect
        return {kind: self._collect(effects[kind], found[kind]) for kind in self}

    def __getitem__(self, kind: str) -> Tests:
        return self._by_kind[kind]

    def __iter__(self) -> Iterator[str]:
        return iter(["total", *self.roles])

    def __len__(self) -> int:
        return 1 + len(self.roles)
