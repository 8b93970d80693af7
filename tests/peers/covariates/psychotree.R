# Freezes psychotree's results. Run from the project's root: Rscript tests/peers/covariates/psychotree.R
suppressMessages(library(psychotree))
here <- "tests/peers/covariates/"
set.seed(12)

# A number without ties, a nominal and an ordered covariate, and a second booklet.
n <- 700
people <- data.frame(
  income = sample(9000, n),
  region = factor(sample(c("east", "north", "south", "west"), n, TRUE)),
  grade = ordered(sample(5, n, TRUE))
)
b <- matrix(seq(-1.2, 1.2, length.out = 9), n, 9, byrow = TRUE)
b[, 2] <- b[, 2] + 2 * (people$region %in% c("north", "west"))
b[, 5] <- b[, 5] - 1.8 * (people$income > 5500)
y <- (matrix(runif(9 * n), n) < plogis(rnorm(n) - b)) + 0
y[1:210, 7:9] <- NA
colnames(y) <- paste0("q", 1:9)
write.csv(cbind(people, y), paste0(here, "answers.csv"), row.names = FALSE, na = "", quote = FALSE)
people$y <- y
data("SPISA")

# Without its own adjustment, so that the p-values are raw. It drops people with gaps.
grow <- function(...) raschtree(..., bonferroni = FALSE, alpha = 0.01, reltol = 1e-14, maxit = 1000)
trees <- list(
  spisa = grow(spisa ~ gender + age + semester + elite + spon, data = SPISA, minsize = 30),
  simulated = grow(y ~ income + region + grade, data = people, minsize = 30),
  cuts = grow(y ~ income + region + grade, data = people, minsize = 30, ordinal = "L2", nrep = 2e4)
)
tests <- nodes <- NULL
for (case in names(trees)) for (node in nodeids(trees[[case]])) {
  info <- nodeapply(trees[[case]], node, function(x) x$info)[[1]]
  if (!is.null(info$test)) tests <- rbind(tests, data.frame(case, node, covariate = colnames(info$test),
    statistic = signif(info$test[1, ], 8), p = signif(info$test[2, ], 6)))
  nodes <- rbind(nodes, data.frame(case, node, n = info$nobs, loglik = round(-info$objfun, 5),
    difficulties = paste(round(coef(itempar(info$object)), 5), collapse = " ")))
}
gaps <- raschmodel(y, reltol = 1e-14)
nodes <- rbind(nodes, data.frame(case = "gaps", node = 1, n = n, loglik = round(gaps$loglik, 5),
  difficulties = paste(round(coef(itempar(gaps)), 5), collapse = " ")))
write.csv(tests, paste0(here, "tests.csv"), row.names = FALSE, quote = FALSE)
write.csv(nodes, paste0(here, "nodes.csv"), row.names = FALSE, quote = FALSE)
packages <- c("base", "psychotree", "psychotools", "partykit", "strucchange")
writeLines(paste(packages, sapply(packages, function(p) format(packageVersion(p)))), paste0(here, "versions.txt"))
