# Draws answers.csv, and freezes what base R, MASS and mirt say about it. Run in this folder:
#   Rscript make.R && Rscript mantel.R
set.seed(1)
group <- rep(c("a", "b", "c"), c(600, 500, 400))
n <- length(group)
theta <- rnorm(n, c(a = 0, b = -0.5, c = 0.3)[group])
steps <- c(rep(list(0), 7), list(c(-0.7, 0.7), c(-1, 0, 1), c(-1.2, 0, 1.2)))
y <- sapply(1:10, function(j) {
  slope <- 0.8 + j / 12 - 0.5 * (j %in% c(2, 9) & group == "b")
  harder <- (j %% 5 - 2) / 3 + 0.6 * (j %in% c(1, 8) & group != "a")
  rowSums(outer(slope * (theta - harder) + rlogis(n), steps[[j]], ">"))
})
colnames(y) <- paste0("q", 1:10)
booklet <- sample(2, n, replace = TRUE)  # the first lacks q3, q4, q5, q6; the second q7, q10
write.csv(data.frame(group, booklet, y), "answers.csv", row.names = FALSE, quote = FALSE)

rows <- list()
keep <- function(case, item, values) {
  rows[[length(rows) + 1]] <<- data.frame(case, item, quantity = names(values), value = unname(values))
}

regress <- function(answer, terms, frame) {
  formula <- as.formula(paste("factor(answer) ~", terms))
  frame$answer <- answer
  if (max(answer) == 1) return(glm(formula, binomial, frame, control = list(epsilon = 1e-13)))
  MASS::polr(formula, frame, Hess = TRUE, control = list(reltol = 1e-15, maxit = 1000))
}

classical <- function(case, item, who, score, form = NULL) {
  answer <- y[who, item]
  frame <- data.frame(g = factor(group[who]), z = score[who], form = factor(c(form, rep(1, n))[1:n][who]))
  stratum <- paste(frame$form, frame$z)
  shared <- stratum %in% stratum[duplicated(stratum)]  # mantelhaen.test refuses lone people
  counts <- table(frame$g[shared], -answer[shared], stratum[shared]) + 0
  test <- mantelhaen.test(counts)
  keep(case, item, c(mh = test$statistic[[1]], mh_df = test$parameter[[1]],
                     mh_uncorrected = mantelhaen.test(counts, correct = FALSE)$statistic[[1]]))
  if (!is.null(test$estimate)) {
    keep(case, item, c(odds_ratio = test$estimate[[1]],
                       log_se = diff(log(test$conf.int)) / 2 / qnorm(0.975)))
  }

  frame$z <- ave(frame$z, frame$form, FUN = function(z) (z - mean(z)) / sqrt(mean((z - mean(z))^2)))
  base <- if (is.null(form)) "z" else "form * z"
  fits <- lapply(c("1", base, paste(base, "+ g"), paste(base, "+ g + g:z")), regress, answer = answer, frame = frame)
  d <- sapply(fits, deviance)
  r2 <- (1 - exp((d - d[1]) / length(answer))) / (1 - exp(-d[1] / length(answer)))
  keep(case, item, c(total = d[2] - d[4], nonuniform = d[3] - d[4], uniform = d[2] - d[3]))
  if (nlevels(frame$g) == 2) {
    name <- paste0("g", levels(frame$g)[2])
    keep(case, item, c(log_odds_ratio = coef(fits[[3]])[[name]],
                       log_odds_ratio_se = sqrt(vcov(fits[[3]])[name, name]),
                       slope_difference = coef(fits[[4]])[[paste0("z:", name)]],
                       r2_change_total = r2[4] - r2[2]))
  }
}

sibtest <- function(case, j, who, focal, matching) {
  found <- mirt::SIBTEST(y[who, ], group[who], j, setdiff(matching, j), focal_name = focal)
  keep(case, colnames(y)[j], c(beta = found$beta[1], beta_se = found$SE[1], sibtest = found$X2[1]))
}

given <- matrix(TRUE, n, 10)
given[booklet == 1, 3:6] <- given[booklet == 2, c(7, 10)] <- FALSE
for (j in 1:10) {
  item <- colnames(y)[j]
  classical("all groups", item, rep(TRUE, n), rowSums(y))
  for (pair in list(c("a", "b"), c("a", "c"), c("b", "c"))) {
    case <- paste(pair[2], "vs", pair[1])
    classical(case, item, group %in% pair, rowSums(y))
    sibtest(case, j, group %in% pair, pair[2], 1:10)
  }
  if (!j %in% 3:7) {
    classical("anchored", item, group != "c", rowSums(y[, c(3:7, j)]))
    sibtest("anchored", j, group != "c", "b", 3:7)
  }
  classical("booklets", item, group != "c" & given[, j], rowSums(y * given), if (all(given[, j])) booklet)
}
write.csv(do.call(rbind, rows), "results.csv", row.names = FALSE, quote = FALSE)
writeLines(c(R.version.string, paste("MASS", packageVersion("MASS")), paste("mirt", packageVersion("mirt"))), "versions.txt")
