# Freezes libcoin's version of Mantel's test of mean scores, which base R lacks.
answers <- read.csv("answers.csv")
y <- as.matrix(answers[, -(1:2)])
statistic <- function(item, who) {
  groups <- model.matrix(~ 0 + factor(answers$group[who]))
  linear <- libcoin::LinStatExpCov(groups, y[who, item] + 0, block = factor(rowSums(y)[who]))
  libcoin::doTest(linear, teststat = "quadratic")$TestStatistic
}
cases <- list("all groups" = rep(TRUE, nrow(y)), "b vs a" = answers$group != "c")
rows <- expand.grid(case = names(cases), item = colnames(y), quantity = "mantel", stringsAsFactors = FALSE)
rows$value <- mapply(statistic, rows$item, cases[rows$case])
write.csv(rows, "mantel.csv", row.names = FALSE, quote = FALSE)
cat("libcoin", format(packageVersion("libcoin")), "on", R.version.string, "\n", file = "versions.txt", append = TRUE)
