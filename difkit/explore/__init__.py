"""Explorers: each is one call, on the last line of a notebook cell."""

from difkit.explore.unequal_groups import latent_sd

__all__ = ["latent_sd"]
