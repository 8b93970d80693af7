"""What a method may ask of the data, before it fits anything."""

from collections.abc import Collection

import numpy as np

from difkit.basics.arrays import Ints
from difkit.irt.solver.sample import Sample
from difkit.responses import Responses

FEWEST_FOR_COPY = 10  # answers off the commonest; with fewer, items can agree by chance
FEWEST_FOR_CLASSES = 5  # items


class InsufficientDataError(ValueError):
    """The answers are valid, but hold too little for this model to be estimated."""


def require_responses(data: object) -> None:
    if not isinstance(data, Responses):
        raise TypeError(
            f"Expected Responses, but got {type(data).__name__}. "
            "Read the table first: data = dk.read(table, group='column')."
        )


def require_options(options: int) -> None:
    if not options >= 2:
        raise ValueError(f"options={options} must count an item's answer options: 2 or more.")


def require_binary(data: Responses, method: str, instead: str = "dk.wald") -> None:
    if (ordered := data.n_categories > 2).any():
        raise ValueError(
            f"{method} is for binary items, and {data.items[ordered.argmax()]!r} has more "
            f"categories. Use {instead}, which fits ordered items, or recode it with "
            "dk.read(..., scale=...)."
        )


def refuse_survey(data: Responses, method: str, instead: str = "dk.wald") -> None:
    if data.is_survey:
        roles = [f"{role}=" for role in ("weights", "cluster") if getattr(data, role) is not None]
        raise ValueError(
            f"{method} counts people as independent and equal, so it cannot use sampling weights "
            f"or clusters ({', '.join(roles)}). Use {instead}, which can; or, to ignore the "
            "sampling design, read the data again with those columns under ignore=."
        )


def require_class_data(data: Responses, method: str) -> None:
    """What the models of latent classes, of people and of items, ask of the data."""
    require_responses(data)
    require_binary(data, method)
    refuse_survey(data, method)
    if len(data.items) < FEWEST_FOR_CLASSES:
        raise ValueError(
            f"{method} needs at least {FEWEST_FOR_CLASSES} items to tell classes apart, and the "
            f"test has {len(data.items)}. Name anchors, and use dk.wald."
        )


def require_one_model(
    model: object, by_item: tuple[str, ...], allowed: Collection[str], method: str
) -> None:
    """`model` is the argument as it was given, and `by_item` is its `item_models`."""
    if len(set(by_item)) > 1 or by_item[0] not in allowed:
        raise ValueError(
            f"{method} takes one model for all items, not {model!r}. "
            f"Choose from {', '.join(allowed)}."
        )


def require_anchor_and_other(data: Responses, anchors: Ints) -> None:
    if len(anchors) in (0, len(data.items)):
        raise ValueError(
            f"{len(anchors)} of {len(data.items)} items are anchors, but a test needs at least "
            "one anchor and one other item. Leave `anchors` out to have them selected."
        )


def refuse_unlinked(data: Responses, unlinked: Ints) -> None:
    """Stop if there are groups that no anchor ties to the reference group."""
    if len(unlinked):
        raise InsufficientDataError(
            f"Nothing puts group {data.groups[unlinked[0]]!r} on the scale of "
            f"{data.reference!r}: they share no anchor item with varied answers in both. "
            "Name anchors that both groups answered, or leave the group out."
        )


def require_three_varied_items(sample: Sample) -> None:
    if np.count_nonzero(sample.varies.any(axis=0)) < 3:
        raise InsufficientDataError(
            "An IRT model needs at least three items whose answers vary within a group. "
            "Add items, or use an observed-score test such as dk.mantel_haenszel."
        )


def refuse_repeated_items(data: Responses, sample: Sample) -> None:
    """Two copies of an item agree so perfectly that the model takes them for the trait."""
    counts = np.sort(sample.category_counts, axis=2)  # the commonest answer comes last
    uncommon_answers = counts[..., :-1].sum(axis=(0, 2))
    by_counts: dict[bytes, list[int]] = {}  # copies have equal counts, which is quick to see
    for item in np.flatnonzero(uncommon_answers >= FEWEST_FOR_COPY).tolist():
        alike = by_counts.setdefault(counts[:, item].tobytes(), [])
        for other in alike:
            pairs = np.unique(sample.answers[:, [other, item]], axis=0)
            one_to_one = len(pairs) == len(set(pairs[:, 0])) == len(set(pairs[:, 1]))
            if one_to_one:
                raise InsufficientDataError(
                    f"Item {data.items[item]!r} only repeats {data.items[other]!r}, "
                    "which no IRT model allows. Leave one of them out."
                )
        alike.append(item)
