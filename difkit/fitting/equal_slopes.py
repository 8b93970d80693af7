"""Check the assumption of the methods that know only the Rasch model."""

from scipy.special import chdtrc

from difkit.fitting.calibration import Calibration
from difkit.fitting.requirements import InsufficientDataError
from difkit.responses import Responses

UNEQUAL_P, UNEQUAL_RATIO = 0.001, 1.5  # a warning needs both


def slope_warning(data: Responses) -> list[str]:
    """A sentence if the 2PL fits clearly better than the Rasch model, and otherwise none."""
    n_items = len(data.items)
    try:
        rasch, free = (Calibration.of(data, (model,) * n_items) for model in ("rasch", "2pl"))
    except InsufficientDataError as error:  # a conditional fit can stand where no marginal one does
        return [f"Equal slopes could not be checked. {error}"]
    alike, apart = (c.fit(c.equal(list(range(n_items)))) for c in (rasch, free))
    p = chdtrc(n_items - 1, max(2 * (apart.loglik - alike.loglik), 0))
    slopes = apart.table[0, free.layout.slopes][rasch.varies.any(axis=0)]
    if p > UNEQUAL_P or slopes.max() < UNEQUAL_RATIO * slopes.min():
        return []
    return [
        f"Warning: this model gives all items one slope, but theirs run from {slopes.min():.1f} to "
        f"{slopes.max():.1f}. Where groups differ in the trait, that looks like DIF. Confirm with "
        "dk.wald."
    ]
