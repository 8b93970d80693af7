"""What the models of latent classes, of people and of items, refuse."""

from collections.abc import Collection

from difkit.fitting.calibration import ModelChoice, item_models
from difkit.fitting.requirements import refuse_survey, require_binary, require_responses
from difkit.irt.families import FAMILIES
from difkit.responses import Responses

FEWEST_ITEMS = 5


def require_binary_test(
    data: Responses, model: ModelChoice, models: Collection[str], method: str
) -> None:
    """Refuse, before anything is fitted, the data and the models that `method` cannot take."""
    require_responses(data)
    require_binary(data, method)
    refuse_survey(data, method)
    if len(named := set(item_models(data, model))) > 1 or not named <= set(models):
        raise ValueError(
            f"{method} takes one model for all items, not {model!r}. Choose from "
            f"{', '.join(name for name in FAMILIES if name in models)}."
        )
    if len(data.items) < FEWEST_ITEMS:
        raise ValueError(
            f"{method} needs at least {FEWEST_ITEMS} items to tell classes apart, and the test "
            f"has {len(data.items)}. Name anchors, and use dk.wald."
        )
