import re

import jupytext
import pytest

from scripts.lessons import NOTEBOOKS


@pytest.fixture(scope="module")
def quoted(request):
    """Find a phrase in the prose of the lesson after which the test file is named.

    Returns the numbers that stand where the phrase has {}.
    """
    source = NOTEBOOKS / "source" / request.path.name.removeprefix("test_")
    cells = jupytext.read(source, fmt="py:percent").cells
    prose = " ".join(w for c in cells if c.cell_type == "markdown" for w in c.source.split())

    def numbers_in(phrase):
        pattern = r"(-?\d[\d,]*(?:\.\d+)?)".join(map(re.escape, phrase.split("{}")))
        found = re.search(pattern, prose)
        assert found, f"The lesson no longer says: {phrase}"
        return [float(number.replace(",", "")) for number in found.groups()]

    return numbers_in
