"""The `se=` argument: which estimate of the covariance a fit uses."""

import numpy as np

from difkit.basics.arguments import check_choice
from difkit.fitting.calibration import Calibration
from difkit.irt.solver.covariance import Covariance, from_information, sandwich
from difkit.irt.solver.em import supplemented_em
from difkit.irt.solver.expected import expected_information
from difkit.irt.solver.newton import Estimate

ESTIMATORS = ("observed", "sem", "cross_product", "sandwich", "expected")
SPELLINGS = {"supplemented_em": "sem", "supplemented": "sem", "crossproduct": "cross_product"}


def choose_estimator(calibration: Calibration, se: str) -> str:
    """Check the name. Weighted or clustered data always get the sandwich."""
    name = str(se).lower().replace("-", "_").replace(" ", "_")
    name = SPELLINGS.get(name, name)
    check_choice("se", name, ESTIMATORS)
    if not calibration.data.is_survey:
        return name
    if name not in ("observed", "sandwich"):
        raise ValueError(
            f"se={se!r} is wrong for weighted or clustered data. Use se='sandwich', or read the "
            "data without weights and cluster."
        )
    return "sandwich"


def default_estimator(calibration: Calibration) -> str:
    return "sandwich" if calibration.data.is_survey else "observed"


def covariance_of(
    calibration: Calibration, estimate: Estimate, se: str, seed: int
) -> Covariance | None:
    """The covariance, or None if it is not positive definite."""
    if estimate.inverse is None:
        return None
    try:
        match se:
            case "sandwich":
                return sandwich(estimate, estimate.inverse, calibration.data.cluster)
            case "cross_product":
                return from_information(estimate, estimate.by_cross_product.information or [])
            case "expected":
                return from_information(estimate, expected_information(estimate, seed))
            case "sem":
                return supplemented_em(estimate)
    except np.linalg.LinAlgError:
        return None
    return Covariance(estimate.model, estimate.inverse)
