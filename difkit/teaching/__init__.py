"""For instructors: an assignment with its own data for each student, and its marking."""

from difkit.teaching.handing_in import hand_in
from difkit.teaching.handing_out import assign
from difkit.teaching.marking import mark

__all__ = ["assign", "hand_in", "mark"]
