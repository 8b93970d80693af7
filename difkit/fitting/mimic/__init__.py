"""The MIMIC model as constraints on the engine: `model`, `fit`, `effect_tests`, `decisions`."""
