# Prints the CPU seconds that R mirt needs for each check of a fitted model, at its default settings.
# Arguments: CSV file, item type. The jobs are those of benchmarks/fit_speed.py, in its order.
suppressMessages(library(mirt))
args <- commandArgs(TRUE)
model <- mirt(read.csv(args[1]), 1, args[2], verbose = FALSE)
scores <- function(method) function() fscores(model, method = method, full.scores.SE = TRUE)
jobs <- list(
  function() itemfit(model),
  function() M2(model, type = "C2"),
  function() residuals(model, type = "Q3", verbose = FALSE),
  function() testinfo(model, matrix(seq(-4, 4, 0.1))),
  scores("EAP"), scores("MAP"), scores("ML"), scores("WLE")
)
for (job in jobs) {
  seconds <- system.time(job())[["user.self"]]
  if (seconds < 0.5) seconds <- min(replicate(3, system.time(job())[["user.self"]]))
  cat(seconds, "")
}
