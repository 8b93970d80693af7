"""Reading a file or a DataFrame into `Responses`."""

from difkit.reading.reader import read

__all__ = ["read"]
