"""Choosing anchors: the items that put all groups on one scale."""

from difkit.anchors.selection import (
    STRATEGIES,
    Anchors,
    are_selected,
    means_all_others,
    resolve_anchors,
    select_anchors,
)

__all__ = [
    "STRATEGIES",
    "Anchors",
    "are_selected",
    "means_all_others",
    "resolve_anchors",
    "select_anchors",
]
