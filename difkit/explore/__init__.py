"""Explorers: each is one call, on the last line of a notebook cell. __init__.pyi lists them."""

import lazy_loader

try:
    import anywidget  # noqa: F401
except ModuleNotFoundError as error:
    error.add_note('The explorers need it. In the difkit folder, run pip install ".[notebooks]".')
    raise

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
