"""What the models of latent classes, of people and of items, refuse."""

from collections.abc import Collection
from numbers import Integral

from difkit.methods.calibration import MODEL_NAMES, ModelChoice, item_models
from difkit.responses import Responses

FEWEST_ITEMS = 5


def require_binary_test(
    data: Responses, model: ModelChoice, models: Collection[str], method: str
) -> None:
    """Refuse, before anything is fitted, the data and the models that `method` cannot take."""
    if not isinstance(data, Responses):
        raise TypeError(f"Expected Responses, but got {type(data).__name__}. Use dk.read first.")
    if (ordered := data.n_categories > 2).any():
        raise ValueError(
            f"{method} is for binary items, and {data.items[ordered.argmax()]!r} has more "
            "categories. Recode it with dk.read(..., scale=...), or leave it out."
        )
    if len(named := set(item_models(data, model))) > 1 or not named <= set(models):
        raise ValueError(
            f"{method} takes one model for all items, not {model!r}. Choose from "
            f"{', '.join(name for name in MODEL_NAMES if name in models)}."
        )
    if len(data.items) < FEWEST_ITEMS:
        raise ValueError(
            f"{method} needs at least {FEWEST_ITEMS} items to tell classes apart, and the test "
            f"has {len(data.items)}. Name anchors, and use dk.wald."
        )
    if data.weights is not None or data.cluster is not None:
        raise ValueError(
            f"{method} assumes independent, equally weighted people, but the data have weights or "
            "clusters. Read them without, or use dk.wald, which allows for both."
        )


def require_whole(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name}={value!r} must be a whole number from {low} to {high}.")
