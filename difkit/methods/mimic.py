"""The MIMIC model for DIF: uniform (Muthen), or with an interaction (Woods and Grimm)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from difkit.anchors import resolve_anchors
from difkit.basics.arguments import check_choice
from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.causes import causes_of
from difkit.fitting.mimic.effect_tests import equal_sd_test, mimic_tests
from difkit.fitting.mimic.fit import MimicFit
from difkit.fitting.mimic.model import BETA, OMEGA, Mimic
from difkit.fitting.model_choice import calibrate
from difkit.fitting.requirements import refuse_survey
from difkit.fitting.standard_errors import choose_estimator
from difkit.responses import Responses
from difkit.results import DIFResult, Effect, Parameters, Tests, check_decision_rule

if TYPE_CHECKING:
    import altair as alt

EFFECT_NAME = "Log odds ratio"
EFFECT_MEANING = (
    "the log odds of a higher answer in the focal group minus those of equally able people in the "
    "reference group, at the focal group's latent mean. Negative: the item favours the reference."
)
LOG_ODDS_RATIO = Effect(EFFECT_NAME, EFFECT_MEANING)
FORMS = ("interaction", "uniform")
TESTS = {"wald": "Wald", "lr": "likelihood-ratio"}


def mimic(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    form: str = "interaction",
    test: str = "wald",
    equal_sd: bool = False,
    covariates: str | Iterable[str] = (),
    se: str = "observed",
    adjust: str = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> MimicResult:
    """Test for DIF with a MIMIC model, fitted by maximum likelihood.

    Each focal group, and each covariate, may change the trait and also each studied item directly.

    form: "interaction" lets it change an item's slope (omega) and intercept (beta); "uniform" the
        intercept alone. An ordered item has one beta for all of its steps.
    test: "wald", or "lr" for likelihood ratios, which refit the model for each test.
    equal_sd: True gives the classical model, which is biased where the groups' latent SDs differ.
    covariates: names of the data's covariates to add as causes. An item's omnibus test covers all
        causes; `.contrasts` tells them apart.
    The other arguments are those of `wald`.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(focal_sd=1.5, dif_size=0.7)
    >>> result = dk.mimic(design.sample(seed=1), anchors=design.anchors, model="2pl")
    >>> "item04" in result.flagged, bool(result.sd_test.loc["all", "p"] < 0.05)
    (True, True)
    """
    check_decision_rule(adjust, alpha)
    check_choice("form", form, FORMS)
    check_choice("test", test, TESTS)
    calibration = calibrate(data, model, options, priors)
    causes, se = causes_of(data, covariates), choose_estimator(calibration, se)
    if test == "lr":
        refuse_survey(data, "A likelihood ratio", "test='wald'")
    if anchors is None and not data.focal_groups:
        raise ValueError("Anchors are selected by comparing groups. Without groups, name anchors=.")
    if anchors is None and causes.notes:
        calibration = calibration.with_note(
            "Anchor selection compares the groups, and not the covariates."
        )
    calibration, shared = resolve_anchors(calibration, anchors)
    paths = Mimic(calibration, causes, shared)
    fit = MimicFit(paths, paths.studied(interaction=form == "interaction"), equal_sd, se)
    paths.require_link(fit.free)
    omnibus, by_comparison = mimic_tests(fit, test)
    several = " With several comparisons, the largest." if len(causes.names) > 1 else ""
    return MimicResult(
        method=f"MIMIC model ({form}, {sd_words(equal_sd)}), {TESTS[test]} tests, "
        f"{calibration.model_name}",
        items=data.items,
        reference=data.reference,
        comparisons=causes.names,
        omnibus=omnibus,
        by_comparison=by_comparison,
        effect_name=EFFECT_NAME,
        effect_meaning=EFFECT_MEANING + several,
        effect_sizes=partial(odds_ratios, by_comparison),
        anchors=paths.anchor_names,
        anchors_selected=calibration.anchors_selected,
        notes=(*calibration.notes, *causes.notes),
        adjust=adjust,
        alpha=alpha,
        fit=fit,
        test=test,
    )


def sd_words(equal_sd: bool) -> str:
    return "equal latent SDs" if equal_sd else "free latent SDs"


def odds_ratios(by_comparison: Mapping[str, Tests]) -> dict[str, Floats]:
    """omega, beta given equal slopes, and odds ratios: exp(beta), and at the focal mean."""
    sizes = {"beta": by_comparison["uniform"].effect}
    sizes["odds_ratio"] = np.exp(sizes["beta"])
    if "nonuniform" in by_comparison:
        sizes["omega"] = by_comparison["nonuniform"].effect
        sizes["odds_ratio_at_mean"] = np.exp(by_comparison["total"].effect)
    return sizes


def final_effects(result: DIFResult, studied: Flags) -> Flags:
    """The effects that a final model keeps: those that the flagged items' tests point to.

    Untested effects stay too, because nothing has shown them to be zero.
    """
    p = np.ones(studied.shape)
    for name, k in {"nonuniform": OMEGA, "uniform": BETA}.items():
        if name in result.by_comparison:
            p[..., k] = result.by_comparison[name].p
    flagged = (result.adjusted(result.omnibus) < result.alpha)[:, None, None]
    found = p < result.alpha
    found |= ~found.any(axis=(1, 2), keepdims=True)  # the tests do not say where the DIF is
    return studied & ((flagged & found) | np.isnan(p) | np.isnan(result.omnibus.p)[:, None, None])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MimicResult(DIFResult):
    """A `DIFResult` with `.fit`, `.final_model`, `.sd_test` and `.plot_paths()`."""

    fit: MimicFit
    test: str

    @property
    def parameters(self) -> Parameters:
        return self.fit.parameters

    @cached_property
    def final_model(self) -> MimicFit:
        """The model with only the flagged items' effects."""
        free = final_effects(self, self.fit.free)
        self.fit.mimic.require_link(free)
        return replace(self.fit, free=free)

    @cached_property
    def sd_test(self) -> pd.DataFrame:
        """The test of equal latent SDs: a row for each cause, and one for "all" together."""
        free_sds = replace(self.fit, equal_sd=False) if self.fit.equal_sd else self.fit
        return equal_sd_test(free_sds, self.test)

    def plot_paths(self) -> alt.TopLevelMixin:
        """The path diagram of the final model."""
        from difkit import charts

        final = self.final_model
        means = final.traits["mean"].to_numpy()
        return charts.path_diagram(final.mimic.paths(final.free, final.effect_values, means))
