# Freezes R mirt's results on the data sets of make_cases.py. Run in this folder: Rscript mirt.R
# The last three items are the anchors. A fine, wide grid and a tight tolerance give converged values.
suppressMessages(library(mirt))

fit <- function(frame, type, anchors, se = TRUE) {
  items <- frame[grep("^item", names(frame))]
  groups <- factor(frame$group)
  syntax <- sprintf("F = 1-%d", ncol(items))
  if (type[1] == "3PL") {
    syntax <- sprintf("%s\nPRIOR = (1-%d, g, norm, %.10f, 0.5)", syntax, ncol(items), qlogis(0.25))
  }
  weights <- if (is.null(frame$weight)) NULL else frame$weight / mean(frame$weight)
  multipleGroup(items, mirt.model(syntax), groups, itemtype = type, SE = se, SE.type = "Oakes",
    invariance = c(names(items)[anchors], "free_means", "free_var"), survey.weights = weights,
    TOL = 1e-7, quadpts = 201, verbose = FALSE,
    technical = list(NCYCLES = 20000, theta_lim = c(-14, 14)))
}

wald_of <- function(model, item, parameters) {
  values <- mod2values(model)
  names <- colnames(vcov(model))
  rows <- list()
  for (parameter in parameters) {
    own <- values[values$item == item & values$name == parameter, ]
    columns <- match(paste0(parameter, ".", own$parnum), names)
    for (focal in columns[-1]) {
      row <- numeric(length(names))
      row[c(columns[1], focal)] <- c(-1, 1)
      rows[[length(rows) + 1]] <- row
    }
  }
  wald(model, do.call(rbind, rows))$W
}

freeze <- function(name, type) {
  frame <- read.csv(paste0(name, ".csv"))
  n <- length(grep("^item", names(frame)))
  anchors <- (n - 2):n
  weighted <- !is.null(frame$weight)
  model <- fit(frame, type, anchors, se = !weighted)
  values <- mod2values(model)
  out <- list(
    loglik = extract.mirt(model, "logLik"),
    slope = values$value[values$name == "a1"],
    mean = values$value[values$name == "MEAN_1"],
    sd = sqrt(values$value[values$name == "COV_11"])
  )
  if (weighted) return(out)
  studied <- names(frame)[-c(anchors, n + 1)]
  free <- function(item) unique(values$name[values$item == item & values$est])
  out$wald <- sapply(studied, function(item) wald_of(model, item, free(item)), USE.NAMES = FALSE)
  if (type[1] != "Rasch") {
    first <- if (type[1] == "3PL") "g" else "a1"
    out$wald_first <- sapply(studied, function(item) wald_of(model, item, first), USE.NAMES = FALSE)
  }
  scores <- fscores(model, full.scores.SE = TRUE, quadpts = 201, theta_lim = c(-14, 14))
  out$eap <- scores[seq(1, nrow(frame), by = 50), ]
  if (name %in% c("binary", "graded", "four_groups") && type[1] != "Rasch") {
    restricted <- sapply(1:3, function(j) extract.mirt(fit(frame, type, c(j, anchors), FALSE), "logLik"))
    out$likelihood_ratio <- 2 * (out$loglik - restricted)
  }
  if (name == "binary" && type[1] == "2PL") {
    theta <- matrix(out$mean[2] + out$sd[2] * qnorm(ppoints(sum(frame$group == "b"))))  # the focal group's quantiles
    sizes <- empirical_ES(model, Theta.focal = theta)
    out$signed_difference <- as.numeric(sizes$SIDS)
    out$unsigned_difference <- as.numeric(sizes$UIDS)
  }
  out
}

results <- list(
  versions = list(R = as.character(getRversion()), mirt = as.character(packageVersion("mirt"))),
  binary = freeze("binary", "2PL"),
  rasch = freeze("binary", "Rasch"),
  guessing = freeze("guessing", "3PL"),
  graded = freeze("graded", "graded"),
  missing = freeze("missing", "2PL"),
  four_groups = freeze("four_groups", "2PL"),
  mixed = freeze("mixed", rep(c("graded", "2PL"), 4)),
  weighted = freeze("weighted", "2PL"),
  gpcm = freeze("graded", "gpcm"),
  pcm = freeze("graded", "Rasch"),
  gpcm_mixed = freeze("mixed", rep(c("gpcm", "2PL"), 4))
)
jsonlite::write_json(results, "mirt.json", auto_unbox = TRUE, digits = 6)
