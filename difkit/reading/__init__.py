"""Reading a file or a DataFrame into `Responses`.

reader.py is the way in. files.py gets the cells, and steps.py gives them their meaning.
"""

from difkit.reading.needs import ReadError
from difkit.reading.reader import read

__all__ = ["ReadError", "read"]
