"""Errors that a program may want to tell apart from bad input."""


class ConvergenceError(ValueError):
    """A model could not be fitted to the data, and the analysis cannot go on without it.

    Where the analysis can go on, the items concerned get no test and a note instead.

    >>> import difkit as dk
    >>> issubclass(dk.ConvergenceError, ValueError)
    True
    """
