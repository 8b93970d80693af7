# Freezes the results of mirt, sirt and lavaan on the data sets in ../irt. Run here: Rscript peers.R
suppressMessages({library(mirt); library(sirt); library(lavaan)})

read <- function(name) read.csv(sprintf("../irt/%s.csv", name))
items_of <- function(frame) frame[grep("^item", names(frame))]

fit <- function(frame, type, invariance = "", se = FALSE) {
  items <- items_of(frame)
  multipleGroup(items, 1, factor(frame$group), itemtype = type, invariance = invariance,
    SE = se, TOL = 1e-6, quadpts = 81, verbose = FALSE,
    technical = list(NCYCLES = 5000, theta_lim = c(-9, 9)))
}
size <- function(model) list(loglik = extract.mirt(model, "logLik"), parameters = extract.mirt(model, "nest"))
trait <- c("free_means", "free_var")

sequence <- function(name, type) {
  frame <- read(name)
  scalar <- fit(frame, type, c(names(items_of(frame)), trait))
  list(
    configural = size(fit(frame, type)),
    metric = size(fit(frame, type, c("slopes", "free_var"))),
    scalar = size(scalar),
    # mirt gives an RMSD for each category. Their root mean square is the item's.
    rmsd = sapply(RMSD_DIF(scalar), function(x) sqrt(rowMeans(as.matrix(x)^2, na.rm = TRUE)))
  )
}

# The first item is free in the last group, and the second in the first, which is the reference.
partial <- function() {
  frame <- read("four_groups")
  items <- items_of(frame)
  values <- multipleGroup(items, 1, factor(frame$group), pars = "values")
  shared <- function(item, name, groups) {
    values$parnum[values$item == item & values$name == name & values$group %in% groups]
  }
  constraints <- list(
    shared("item01", "a1", c("a", "b", "c")), shared("item01", "d", c("a", "b", "c")),
    shared("item02", "a1", c("b", "c", "d")), shared("item02", "d", c("b", "c", "d")))
  model <- multipleGroup(items, 1, factor(frame$group), invariance = c(names(items)[-(1:2)], trait),
    constrain = constraints, TOL = 1e-6, quadpts = 81, verbose = FALSE,
    technical = list(NCYCLES = 5000, theta_lim = c(-9, 9)))
  c(size(model), list(mean = unname(sapply(coef(model, simplify = TRUE), function(g) g$means))))
}

# Method 1 fixes the first group's mean and SD. Method 3 fixes its mean, and the SDs' product.
alignment <- function() {
  frame <- read("four_groups")
  model <- fit(frame, "2PL", se = TRUE)
  values <- mod2values(model)
  values <- values[values$est, ]
  by_group <- function(name) matrix(values$value[values$name == name], nrow = 4, byrow = TRUE)
  slopes_first <- order(values$group, values$name)
  run <- function(...) {
    invariance.alignment(by_group("a1"), by_group("d"), eps = 0.01, optimizer = "nlminb",
      wgt = matrix(sqrt(table(frame$group)), nrow = 4, ncol = 8), ...)
  }
  first <- run(meth = 1, vcov = vcov(model)[slopes_first, slopes_first])
  third <- run(meth = 3)
  list(
    first_fixed = list(mean = first$pars$alpha0, sd = first$pars$psi0, se = unname(sqrt(diag(first$vcov)))),
    product_fixed = list(mean = third$pars$alpha0, sd = third$pars$psi0)
  )
}

loadings <- function(name) {
  frame <- read(name)
  items <- items_of(frame)
  model <- cfa(paste("f =~", paste(names(items), collapse = " + ")), frame, ordered = names(items),
    group = "group", std.lv = TRUE, se = "none", test = "none")
  found <- standardizedSolution(model)
  list(loading = found$est.std[found$op == "=~"], threshold = found$est.std[found$op == "|"])
}

mirt_loadings <- function() {
  frame <- read("graded")
  model <- mirt(items_of(frame[frame$group == "a", ]), 1, TOL = 1e-6, verbose = FALSE)
  as.numeric(extract.mirt(model, "F"))
}

version <- function(name) as.character(packageVersion(name))
results <- list(
  versions = list(R = as.character(getRversion()), mirt = version("mirt"), sirt = version("sirt"),
    lavaan = version("lavaan")),
  four_groups = sequence("four_groups", "2PL"),
  missing = sequence("missing", "2PL"),
  mixed = sequence("mixed", rep(c("graded", "2PL"), 4)),
  gpcm_mixed = sequence("mixed", rep(c("gpcm", "2PL"), 4)),
  partial = partial(),
  alignment = alignment(),
  lavaan = list(binary = loadings("binary"), graded = loadings("graded")),
  mirt_loadings = mirt_loadings()
)
writeLines(jsonlite::toJSON(results, auto_unbox = TRUE, digits = 7), "peers.json")
