"""The model from which the likelihood-ratio and Lagrange multiplier tests set out."""

from collections.abc import Iterable

from difkit.anchors import means_all_others, resolve_anchors
from difkit.fitting.calibration import Calibration
from difkit.fitting.fit import IRTFit, two_stage_fit
from difkit.fitting.nested import NestedModels


def fit_baseline(
    calibration: Calibration, anchors: Iterable[str] | None
) -> tuple[NestedModels, IRTFit]:
    """The models around the one with the anchors equal, and a fit with the tested items free.

    That fit gives the effect sizes. Under "all_others" every item is an anchor and is tested too,
    so it is then Wald-2's fit.
    """
    if not means_all_others(anchors):
        calibration, shared = resolve_anchors(calibration, anchors)
        models = NestedModels(calibration, shared)
        return models, IRTFit(calibration, models.fitted, shared)
    everything = calibration.all_items
    calibration.require_link(everything)
    calibration = calibration.with_note("Each item is tested with all the others as its anchors.")
    models = NestedModels(calibration, everything)
    return models, two_stage_fit(calibration, models.fitted)
