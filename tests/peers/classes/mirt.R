# Freezes R mirt's two-class mixtures of the data sets of make_cases.py. Run in this folder.
suppressMessages(library(mirt))

freeze <- function(name, type) {
  set.seed(1)
  items <- read.csv(paste0(name, ".csv"))[-1]
  model <- multipleGroup(items, 1, itemtype = type, dentype = "mixture-2", GenRandomPars = TRUE,
    TOL = 1e-6, quadpts = 41, verbose = FALSE, technical = list(NCYCLES = 5000))
  classes <- coef(model, simplify = TRUE)
  classes <- classes[order(-sapply(classes, function(class) class$class_proportion$pi))]
  rows <- lapply(seq_along(classes), function(k) data.frame(
    case = name, class = k, item = names(items), loglik = extract.mirt(model, "logLik"),
    parameters = extract.mirt(model, "nest"), BIC = extract.mirt(model, "BIC"),
    share = classes[[k]]$class_proportion$pi, sd = sqrt(classes[[k]]$cov[1]),
    slope = classes[[k]]$items[, "a1"], intercept = classes[[k]]$items[, "d"]))
  do.call(rbind, rows)
}

results <- rbind(freeze("rasch", "Rasch"), freeze("2pl", "2PL"))
write.csv(format(results, digits = 9), "mirt.csv", row.names = FALSE, quote = FALSE)
writeLines(c(R.version.string, paste("mirt", packageVersion("mirt"))), "mirt_version.txt")
