"""The MIMIC model as constraints on the engine: `model`, then `fit`, then `effect_tests`."""
