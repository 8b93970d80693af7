"""The simulations behind data/simulations and docs/reproductions.md. Run `python -m reproduce`."""
