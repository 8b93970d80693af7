# C2 from its definition, at mirt's estimates: every pattern's probability comes from mirt's own
# curves, and the derivatives from differences. mirt's M2() gives the same for the 2PL, but not for
# the 3PL or the GPCM. Run in this folder: Rscript m2_by_enumeration.R
suppressMessages(library(mirt))
theta <- matrix(seq(-7, 7, length.out = 57))
density <- dnorm(theta[, 1]) / sum(dnorm(theta[, 1]))

both_ways <- function(name, type) {
  frame <- read.csv(paste0(name, ".csv"))
  answers <- as.matrix(frame[grep("^item", names(frame))])
  n <- ncol(answers)
  syntax <- sprintf("F = 1-%d", n)
  if (type == "3PL") syntax <- sprintf("%s\nPRIOR = (1-%d, g, norm, %.10f, 0.5)", syntax, n, qlogis(0.25))
  model <- mirt(answers, mirt.model(syntax), itemtype = type, TOL = 1e-7, quadpts = 57, verbose = FALSE,
    technical = list(NCYCLES = 20000, theta_lim = c(-7, 7)))
  items <- lapply(seq_len(n), function(j) extract.item(model, j))

  top <- max(answers)
  patterns <- as.matrix(expand.grid(rep(list(0:top), n)))
  moments <- function(x) cbind(do.call(cbind, lapply(seq_len(top), function(k) x == k)),
    combn(n, 2, function(pair) x[, pair[1]] * x[, pair[2]]))
  at_nodes <- function(item, j) probtrace(item, theta)[, patterns[, j] + 1]
  joint <- density * Reduce(`*`, Map(at_nodes, items, seq_len(n)))
  probability <- colSums(joint)
  by_pattern <- moments(patterns)
  expected <- colSums(by_pattern * probability)
  covariance <- crossprod(by_pattern * sqrt(probability)) - tcrossprod(expected)

  derivatives <- NULL
  for (j in seq_len(n)) {
    others <- joint / at_nodes(items[[j]], j)
    for (k in which(items[[j]]@est)) {
      moved <- function(step) {
        item <- items[[j]]
        item@par[k] <- item@par[k] + step
        colSums(others * at_nodes(item, j))
      }
      derivatives <- cbind(derivatives, crossprod(by_pattern, moved(1e-4) - moved(-1e-4)) / 2e-4)
    }
  }
  root <- t(chol(covariance))
  left <- lm.fit(forwardsolve(root, derivatives), forwardsolve(root, colMeans(moments(answers)) - expected))
  list(enumerated = nrow(answers) * sum(left$residuals^2), mirt = M2(model, type = "C2", calcNull = FALSE)$M2)
}

results <- list(
  versions = list(R = as.character(getRversion()), mirt = as.character(packageVersion("mirt"))),
  binary = both_ways("binary", "2PL"),
  guessing = both_ways("guessing", "3PL"),
  gpcm = both_ways("graded", "gpcm")
)
jsonlite::write_json(results, "m2_by_enumeration.json", auto_unbox = TRUE, digits = 6)
