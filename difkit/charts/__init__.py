"""Altair charts, as pure functions of tidy tables. `style.py` holds what they share."""

import lazy_loader

# The charts are listed in __init__.pyi. Altair is slow to import, so it waits for the first one.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
