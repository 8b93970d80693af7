"""From answers to a fitted model and its tests. Methods are built from these parts.

model_choice     which item model the data call for
calibration      the data made ready for the engine, and fitted under given constraints
fit              a fitted model, with its estimates by name
trouble          which of those estimates cannot be trusted
wald_tests       tests from one fit
nested           tests that compare two fits
latent_result    the result that a learner sees
"""
