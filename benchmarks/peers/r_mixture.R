# Prints R mirt's CPU seconds and best log-likelihood for a two-class mixture, at its defaults.
# Arguments: CSV file, item type, number of random starts.
suppressMessages(library(mirt))
args <- commandArgs(TRUE)
items <- read.csv(args[1])
set.seed(1)
seconds <- system.time(logliks <- replicate(as.integer(args[3]), extract.mirt(
  multipleGroup(items, 1, itemtype = args[2], dentype = "mixture-2", GenRandomPars = TRUE,
    verbose = FALSE), "logLik")))[["user.self"]]
cat(seconds, sprintf("%.3f", max(logliks)))
