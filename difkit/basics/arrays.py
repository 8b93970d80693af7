"""Short names for the array types that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.signedinteger[Any]]
type Flags = NDArray[np.bool_]
type Texts = NDArray[np.object_]

MISSING = -1  # stands for "no answer" in an array of answers
