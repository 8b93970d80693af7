"""What the models of latent classes, of people and of items, refuse."""

from collections.abc import Collection

from difkit.fitting.calibration import ModelChoice, item_models
from difkit.fitting.requirements import require_class_data, require_one_model
from difkit.responses import Responses


def require_binary_test(
    data: Responses, model: ModelChoice, models: Collection[str], method: str
) -> None:
    """Refuse, before anything is fitted, the data and the models that `method` cannot take."""
    require_class_data(data, method)
    require_one_model(model, item_models(data, model), models, method)
