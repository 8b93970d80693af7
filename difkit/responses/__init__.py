"""The validated table of answers that every method takes."""

from difkit.responses.choices import Choices
from difkit.responses.groups import EVERYONE, reference_first
from difkit.responses.responses import Responses

__all__ = ["EVERYONE", "Choices", "Responses", "reference_first"]
