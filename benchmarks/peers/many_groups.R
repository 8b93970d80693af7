# Prints the CPU seconds that R mirt and sirt need for one job, at their default settings.
# Arguments: CSV file with the items, then group and perhaps weight; job (rmsd, alignment, invariance).
suppressMessages({library(mirt); library(sirt)})
args <- commandArgs(TRUE)
frame <- read.csv(args[1])
items <- frame[setdiff(names(frame), c("group", "weight"))]
fit <- function(invariance = "", ...) {
  multipleGroup(items, 1, factor(frame$group), invariance = invariance, survey.weights = frame$weight,
    verbose = FALSE, ...)
}
scalar <- function() fit(c(names(items), "free_means", "free_var"))

jobs <- list(
  # One fit and its RMSDs. difkit also frees the misfitting cells and refits.
  rmsd = function() RMSD_DIF(scalar()),
  # Means and SDs with standard errors, for binary items. difkit also tests the items.
  alignment = function() {
    model <- fit(SE = TRUE)
    values <- subset(mod2values(model), est)
    by_group <- function(name) matrix(values$value[values$name == name], ncol = ncol(items), byrow = TRUE)
    slopes_first <- order(as.integer(values$group), values$name)
    invariance.alignment(by_group("a1"), by_group("d"), eps = 0.01,
      wgt = matrix(sqrt(table(frame$group)), length(unique(frame$group)), ncol(items)),
      vcov = vcov(model)[slopes_first, slopes_first])
  },
  # Three models and their likelihood ratios. difkit also searches for the partial model.
  invariance = function() anova(scalar(), fit(c("slopes", "free_var")), fit())
)
cat("\n", system.time(jobs[[args[2]]]())[["user.self"]])
