"""The release. pyproject.toml reads it here, so a checkout knows it without being installed."""

VERSION = "0.1.0"
