"""The MIMIC model for DIF: uniform (Muthen), or with an interaction (Woods and Grimm)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import pandas as pd

from difkit import charts
from difkit.anchors import resolve_anchors
from difkit.basics.arguments import check_choice
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.causes import causes_of
from difkit.fitting.mimic.decisions import LOG_ODDS_RATIO, final_effects, odds_ratios, sd_words
from difkit.fitting.mimic.effect_tests import (
    effect_estimates,
    equal_sd_test,
    item_likelihood_ratio,
    likelihood_ratio_tests,
)
from difkit.fitting.mimic.fit import MimicFit, fit_mimic
from difkit.fitting.mimic.model import Mimic
from difkit.fitting.model_choice import calibrate, calibrate_groups
from difkit.fitting.requirements import refuse_survey, require_responses
from difkit.fitting.standard_errors import choose_estimator
from difkit.fitting.wald_tests import wald_tests
from difkit.methods.options import FORMS, Form, StandardErrors
from difkit.responses import Responses
from difkit.results import Adjustment, Chart, DIFResult, Parameters, check_decision_rule

TESTS = {"wald": "Wald", "lr": "likelihood-ratio"}


def mimic(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    form: Form = "interaction",
    test: Literal["wald", "lr"] = "wald",
    equal_sd: bool = False,
    covariates: str | Iterable[str] = (),
    se: StandardErrors = "observed",
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> MimicResult:
    """Test for DIF with a MIMIC model, fitted by maximum likelihood.

    Each cause x, a focal group or a covariate, may change the trait and also each studied item:

        logit P = (slope + omega x) theta + intercept + beta x,   theta ~ N(mu x, sigma^x)

    An item's Wald statistic is v' inv(S) v, for its omegas and betas v and their covariance S.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the names of items taken to be free of DIF. By default `dk.select_anchors` chooses
            them.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            A model for binary items leaves the ordered ones graded. By default the data decide.
        form: "interaction" lets a cause change an item's slope (omega) and intercept (beta), and
            "uniform" the intercept alone. An ordered item has one beta for all of its steps.
        test: "wald", or "lr" for likelihood ratios, which refit the model for each test.
        equal_sd: True holds the latent SD equal for everyone. That is the classical model, which is
            biased where the SDs differ.
        covariates: names of the data's covariates to add as causes. An item's omnibus test covers
            all causes, and `.contrasts` tells them apart.
        se: where the covariance comes from: the "observed" information, "sem" (supplemented EM),
            "cross_product", "sandwich" or "expected". Weighted or clustered data get the sandwich.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.
        options: the number of answer options, which centres the prior on guessing.
        priors: normal priors, as {"slope" | "intercept" | "guessing": (mean, SD)}.

    Returns:
        A `MimicResult`: see its `.table`, `.flagged`, `.fit`, `.sd_test` and `.plot_paths()`.

    References:
        Muthen, B. O. (1989). Latent variable modeling in heterogeneous populations. Psychometrika,
            54, 557-585.
        Woods, C. M., and Grimm, K. J. (2011). Testing for nonuniform differential item functioning
            with multiple indicator multiple cause models. Applied Psychological Measurement, 35,
            339-361.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(focal_sd=1.5, dif_size=0.7)
    >>> result = dk.mimic(design.sample(seed=1), anchors=design.anchors, model="2pl")
    >>> "item04" in result.flagged, bool(result.sd_test.loc["all", "p"] < 0.05)
    (True, True)
    """
    check_decision_rule(adjust, alpha)
    check_choice("form", form, FORMS)
    check_choice("test", test, TESTS)

    # 1. Choose the model, and code the groups and covariates as its causes.
    require_responses(data)
    prepare = calibrate_groups if data.focal_groups else calibrate
    calibration = prepare(data, model, options, priors)
    data = calibration.data  # without any group that was too small to fit
    causes, estimator = causes_of(data, covariates), choose_estimator(calibration, se)
    if test == "lr":
        refuse_survey(data, "A likelihood ratio", "test='wald'")

    # 2. State the constraints: no cause acts on an anchor, and each acts on every other item.
    if anchors is None and not data.focal_groups:
        raise ValueError("Anchors are selected by comparing groups. Without groups, name anchors=.")
    if anchors is None and causes.notes:
        calibration = calibration.with_note(
            "Anchor selection compares the groups, and not the covariates."
        )
    calibration, shared = resolve_anchors(calibration, anchors)
    paths = Mimic(calibration, causes, shared)
    free = paths.studied(interaction=form == "interaction")
    paths.require_link(free)

    # 3. Fit.
    fit = fit_mimic(paths, free, equal_sd=equal_sd, se=estimator)

    # 4. Form each item's statistic: v' inv(S) v of its effects, or the likelihood ratio.
    if test == "wald":
        findings = wald_tests(effect_estimates(fit), item_likelihood_ratio(fit))
    else:
        findings = likelihood_ratio_tests(fit, wald_tests(effect_estimates(fit)))

    # 5. Decide: adjust the p-values, and flag.
    name = f"MIMIC model ({form}, {sd_words(equal_sd)}), {TESTS[test]} tests"
    return MimicResult.of(
        f"{name}, {calibration.model_name}",
        data,
        findings,
        LOG_ODDS_RATIO,
        adjust=adjust,
        alpha=alpha,
        effect_sizes=partial(odds_ratios, findings.by_comparison),
        anchors_selected=calibration.anchors_selected,
        notes=(*calibration.notes, *causes.notes),
        fit=fit,
        test=test,
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MimicResult(DIFResult):
    """The result of `dk.mimic`: all that a `DIFResult` has, and the fitted models.

    Attributes:
        fit: the model with all studied items' effects, a `MimicFit`.
        test: "wald" or "lr", as it was asked for.
        final_model: the model with only the flagged items' effects, fitted on first use.
        sd_test: the test of equal latent SDs, made on first use.
        plot_paths(): the path diagram of the final model.

    >>> import difkit as dk
    >>> design = dk.designs.harpole()
    >>> result = dk.mimic(design.sample(seed=1), design.anchors, "2pl")
    >>> result.final_model.n_parameters < result.fit.n_parameters
    True
    """

    fit: MimicFit
    test: str

    @property
    def parameters(self) -> Parameters:
        """The slopes, difficulties, latent means and SDs of `.fit`, as arrays."""
        return self.fit.parameters

    @cached_property
    def final_model(self) -> MimicFit:
        """The model with only the flagged items' effects, fitted on first use."""
        free = final_effects(self, self.fit.free)
        self.fit.mimic.require_link(free)
        return fit_mimic(self.fit.mimic, free, equal_sd=self.fit.equal_sd, se=self.fit.se)

    @cached_property
    def sd_test(self) -> pd.DataFrame:
        """The test of equal latent SDs: a row for each cause, and one for "all" together.

        With `equal_sd=True` or `test="lr"`, it fits further models on first use.
        """
        fit = self.fit
        if fit.equal_sd:
            fit = fit_mimic(fit.mimic, fit.free, equal_sd=False, se=fit.se)
        return equal_sd_test(fit, self.test)

    def plot_paths(self) -> Chart:
        """The path diagram of the final model."""
        final = self.final_model
        means = final.traits["mean"].to_numpy()
        return charts.path_diagram(final.mimic.paths(final.free, final.effect_values, means))
