"""Explorers: each is one call, on the last line of a notebook cell."""
