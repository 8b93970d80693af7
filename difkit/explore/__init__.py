"""Explorers: each is one call, on the last line of a notebook cell."""

from difkit.explore.unequal_groups import latent_sd
from difkit.explore.upload_form import your_data as your_data  # a form, so not in __all__

__all__ = ["latent_sd"]
