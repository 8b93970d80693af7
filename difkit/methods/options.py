"""The choices that several methods offer."""

from typing import Literal

type StandardErrors = Literal["observed", "sem", "cross_product", "sandwich", "expected"]
type Form = Literal["interaction", "uniform"]
type Criterion = Literal["bic", "aic"]

FORMS = ("interaction", "uniform")
CRITERIA = ("bic", "aic")
