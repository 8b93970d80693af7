# Freezes R mirt's fit statistics, scores and standardised effect sizes on the data sets of
# make_cases.py. Run in this folder: Rscript mirt_checks.R
suppressMessages(library(mirt))
LIMITS <- c(-10, 10)
NODES <- 121

estimate <- function(name, type, invariance = NULL) {
  frame <- read.csv(paste0(name, ".csv"))
  items <- frame[grep("^item", names(frame))]
  syntax <- sprintf("F = 1-%d", ncol(items))
  if (type[1] == "3PL") {
    syntax <- sprintf("%s\nPRIOR = (1-%d, g, norm, %.10f, 0.5)", syntax, ncol(items), qlogis(0.25))
  }
  settings <- list(items, mirt.model(syntax), itemtype = type, TOL = 1e-7, quadpts = NODES,
    verbose = FALSE, technical = list(NCYCLES = 20000, theta_lim = LIMITS))
  if (is.null(invariance)) return(do.call(mirt, settings))
  do.call(multipleGroup, c(settings, list(group = factor(frame$group), invariance = invariance)))
}

overall <- function(model) {
  found <- M2(model, type = "C2", quadpts = NODES, theta_lim = LIMITS)
  list(m2 = found$M2, df = found$df, rmsea = found$RMSEA, rmsea_low = found$RMSEA_5,
    rmsea_high = found$RMSEA_95, srmsr = unname(unlist(found[grep("SRMSR", names(found))])),
    cfi = found$CFI)
}

q3 <- function(model) {
  theta <- fscores(model, quadpts = NODES, theta_lim = LIMITS)
  found <- residuals(model, type = "Q3", Theta = theta, verbose = FALSE)
  found[lower.tri(found)]
}

scores <- function(model, method, ...) {
  found <- fscores(model, method = method, full.scores.SE = TRUE, quadpts = NODES,
    theta_lim = LIMITS, ...)
  unname(found[seq(1, nrow(found), by = 40), ])
}

# Everyone as one group.
one_group <- function(name, type) {
  model <- estimate(name, type)
  out <- list(
    q3 = q3(model),
    information = testinfo(model, matrix(-3:3)),
    scores = sapply(c("EAP", "MAP", "ML", "WLE"), function(m) scores(model, m), simplify = FALSE),
    overall = overall(model)
  )
  if (name == "missing") return(out)  # mirt has no S-X2 with missing answers
  items <- itemfit(model, quadpts = NODES, theta_lim = LIMITS)
  tables <- itemfit(model, quadpts = NODES, theta_lim = LIMITS, return.tables = TRUE)
  c(out, list(s_x2 = items$S_X2, df = items$df.S_X2, item_rmsea = items$RMSEA.S_X2,
    expected = unname(tables$E.org[[1]]), observed = unname(tables$O.org[[1]])))
}

# Two groups, tied by the last three items.
anchored <- function(name, type, n_items) {
  anchors <- sprintf("item%02d", n_items - 2:0)
  model <- estimate(name, type, c(anchors, "free_means", "free_var"))
  focal <- coef(model, simplify = TRUE)[[2]]
  n_focal <- sum(extract.mirt(model, "group") == "b")
  theta <- matrix(focal$means[1] + sqrt(focal$cov[1]) * qnorm(ppoints(n_focal)))
  curve <- function(item, group) expected.item(extract.item(model, item, group = group), theta)
  list(
    overall = overall(model),
    essd = as.numeric(empirical_ES(model, Theta.focal = theta)$ESSD),
    ncdif = sapply(seq_len(n_items), function(item) mean((curve(item, 2) - curve(item, 1))^2))
  )
}

separate <- estimate("binary", "2PL", "")
results <- list(
  versions = list(R = as.character(getRversion()), mirt = as.character(packageVersion("mirt"))),
  binary = one_group("binary", "2PL"),
  rasch = one_group("binary", "Rasch"),
  guessing = one_group("guessing", "3PL"),
  graded = one_group("graded", "graded"),
  gpcm = one_group("graded", "gpcm"),
  pcm = one_group("graded", "Rasch"),
  mixed = one_group("mixed", rep(c("graded", "2PL"), 4)),
  missing = one_group("missing", "2PL"),
  separate = list(
    overall = overall(separate),
    s_x2 = unname(lapply(itemfit(separate, quadpts = NODES, theta_lim = LIMITS), `[[`, "S_X2"))
  ),
  anchored_binary = anchored("binary", "2PL", 10),
  anchored_graded = anchored("graded", "graded", 8)
)
jsonlite::write_json(results, "mirt_checks.json", auto_unbox = TRUE, digits = 5, na = "string")
