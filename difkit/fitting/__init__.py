"""From answers to a fitted model and its tests. Methods are built from these parts.

requirements     what a method may ask of the data
tidying          tiny groups and thin categories
model_choice     which item model the data call for
calibration      the data made ready for the engine, and fitted under given constraints
fit              a fitted model, with its estimates by name
trouble          which of those estimates cannot be trusted
contrasts        which groups are compared
estimates        each item's estimates and their covariance
wald_tests       tests from one fit: v' inv(S) v
conditional      that statistic, split into guessing, slope and intercept
clusters         its p-value where people come in clusters
nested           tests that compare two fits
local_fit        score tests of all items from one fit, which `combined_tests` joins
effects          effect sizes
checks           the checks of a fit, and people's scores
partial          setting single items free in single groups, by `deviations` or `cell_tests`
latent_result    the result that a learner sees
causes, mimic/   covariates, and the MIMIC model in which they act
"""
