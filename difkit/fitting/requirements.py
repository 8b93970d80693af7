"""What a method may ask of the data, before it fits anything."""

from difkit.responses import Responses


def require_responses(data: object) -> None:
    if not isinstance(data, Responses):
        raise TypeError(
            f"Expected Responses, but got {type(data).__name__}. "
            "Read the table first: data = dk.read(table, group='column')."
        )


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
