# Freezes, from R mirt's fits of binary.csv, the tests that are variations on Wald-1.
# Run in this folder: Rscript mirt_variants.R
suppressMessages(library(mirt))
frame <- read.csv("binary.csv")
items <- frame[1:10]
groups <- factor(frame$group)
settings <- list(quadpts = 101, verbose = FALSE, technical = list(NCYCLES = 9000, theta_lim = c(-9, 9)))
fit <- function(..., TOL = 1e-7) do.call(multipleGroup, c(list(items, 1, groups, TOL = TOL, ...), settings))
anchored <- function(anchors, ...) fit(invariance = c(names(items)[anchors], "free_means", "free_var"), ...)
own <- function(values, j) values$item == names(items)[j] & values$name %in% c("a1", "d")

wald_of <- function(model, studied) sapply(studied, function(j) {
  values <- mod2values(model)
  rows <- values[own(values, j), ]
  keys <- paste0(rows$name, ".", rows$parnum)
  contrast <- cbind(-diag(2), diag(2))
  difference <- contrast %*% rows$value
  drop(t(difference) %*% solve(contrast %*% vcov(model)[keys, keys] %*% t(contrast), difference))
})

out <- list(versions = list(R = as.character(getRversion()), mirt = as.character(packageVersion("mirt"))))
for (type in c("crossprod", "sandwich")) out[[type]] <- wald_of(anchored(8:10, SE = TRUE, SE.type = type), 1:7)

# Wald-2: the traits of the all-equal fit, fixed.
equal <- mod2values(anchored(1:10))
fixed <- equal
fixed$est[fixed$item == "GROUP"] <- FALSE
if (!is.null(fixed$const)) fixed$const <- "none"
out$wald2 <- wald_of(fit(pars = fixed, SE = TRUE), 1:10)

# The score test of one item against all others: the freer model, evaluated at the all-equal fit.
out$lagrange <- sapply(1:3, function(j) {
  start <- anchored(setdiff(1:10, j), pars = "values")
  start$value <- equal$value
  constrain <- lapply(which(start$group == "a" & start$name %in% c("a1", "d") & !own(start, j)),
                      function(row) start$parnum[c(row, row + nrow(start) / 2)])
  if (!is.null(start$const)) start$const <- "none"
  at <- function(values, ...) fit(pars = values, constrain = constrain, TOL = NaN, ...)
  rows <- which(own(start, j))
  gradient <- numerical_deriv(start$value[rows], function(x) {
    start$value[rows] <- x
    extract.mirt(at(start), "logLik")
  }, type = "central")
  keys <- paste0(start$name[rows], ".", start$parnum[rows])
  drop(gradient %*% vcov(at(start, SE = TRUE))[keys, keys] %*% gradient)
})

# Lord's chi-square: separate fits, linked by the anchors, on slope and difficulty.
separate <- lapply(split(items, groups), function(x) do.call(mirt, c(list(x, 1, SE = TRUE, TOL = 1e-7), settings)))
ab <- lapply(separate, function(m) coef(m, IRTpars = TRUE, simplify = TRUE)$items[, c("a", "b")])
curve <- function(a, b) rowSums(plogis(sweep(outer(seq(-4, 4, 0.1), b, "-"), 2, a, "*")))
anchors <- 8:10
stretch <- sd(ab$a[anchors, 2]) / sd(ab$b[anchors, 2])
links <- list(
  mean_sigma = c(stretch, mean(ab$a[anchors, 2]) - stretch * mean(ab$b[anchors, 2])),
  stocking_lord = optim(c(1, 0), function(k) sum((curve(ab$a[anchors, 1], ab$a[anchors, 2]) -
    curve(ab$b[anchors, 1] / k[1], k[1] * ab$b[anchors, 2] + k[2]))^2), control = list(reltol = 1e-14))$par
)
for (name in names(links)) out[[name]] <- sapply(1:7, function(j) {
  k <- links[[name]]
  covariance <- lapply(c("a", "b"), function(g) {
    jacobian <- rbind(c(1, 0), c(-ab[[g]][j, 2], -1) / ab[[g]][j, 1])
    jacobian %*% vcov(separate[[g]])[2 * j - 1:0, 2 * j - 1:0] %*% t(jacobian)
  })
  scale <- diag(c(1 / k[1], k[1]))
  difference <- drop(scale %*% ab$b[j, ]) + c(0, k[2]) - ab$a[j, ]
  drop(difference %*% solve(covariance[[1]] + scale %*% covariance[[2]] %*% scale, difference))
})
out$expected_se <- sqrt(diag(vcov(do.call(mirt, c(list(items[groups == "a", ], 1, SE = TRUE, SE.type = "Fisher", TOL = 1e-7), settings)))))
jsonlite::write_json(out, "mirt_variants.json", auto_unbox = TRUE, digits = 6)
