# Adds weights, schools and picked options to answers.csv, and freezes what the survey package and
# base R say about them. Run in this folder, after make.R.
suppressMessages(library(survey))
set.seed(2)
answers <- read.csv("answers.csv")
n <- nrow(answers)
binary <- paste0("q", 1:7)
extra <- data.frame(weight = round(exp(rnorm(n, 0, 0.5)), 3), school = (seq_len(n) - 1) %/% 20)
for (item in binary) {
  lure <- 1 + 1.5 * (item == "q3" & answers$group == "b")
  wrong <- sapply(lure, function(odds) sample(c("B", "C", "D"), 1, prob = c(odds, 1, 1)))
  extra[[item]] <- ifelse(answers[[item]] == 1, "A", wrong)
}
write.csv(extra, "survey_answers.csv", row.names = FALSE, quote = FALSE)

rows <- list()
keep <- function(case, item, values) {
  rows[[length(rows) + 1]] <<- data.frame(case, item, quantity = names(values), value = unname(values))
}
anchors <- rowSums(answers[paste0("q", 3:6)])
for (item in c("q1", "q2", "q7", "q8")) for (groups in c("ab", "abc")) for (units in c("people", "schools")) {
  frame <- data.frame(y = answers[[item]], g = answers$group, score = anchors + answers[[item]], extra[1:2])
  frame <- frame[frame$g %in% strsplit(groups, "")[[1]], ]
  design <- svydesign(if (units == "schools") ~school else ~1, weights = ~weight, data = frame)
  wald <- regTermTest(svyglm(y ~ factor(score) + g, design), ~g, df = Inf)
  keep(paste(groups, units), item, c(statistic = wald$chisq[[1]]))
  if (groups == "ab" && item != "q8") {
    # The log odds ratio as a formula of the cells' totals, whose variance is by the delta method.
    cell <- factor(paste0(frame$g, frame$y, "_", frame$score), c(outer(c("a0", "a1", "b0", "b1"), 0:5, paste, sep = "_")))
    totals <- svytotal(~cell, update(design, cell = cell))
    meetings <- function(term) paste(sapply(1:4, function(k) gsub("#", k, paste0(term, " / (cella0_# + cella1_# + cellb0_# + cellb1_#)"))), collapse = " + ")
    found <- svycontrast(totals, str2lang(sprintf("log(%s) - log(%s)", meetings("cella1_# * cellb0_#"), meetings("cella0_# * cellb1_#"))))
    keep(paste(groups, units), item, c(odds_ratio = exp(coef(found)[[1]]), log_se = SE(found)[[1]]))
  }
}

total <- rowSums(answers[binary])
for (item in binary) for (groups in c("ab", "abc")) {
  who <- extra[[item]] != "A" & answers$group %in% strsplit(groups, "")[[1]]
  who <- who & total %in% total[who][duplicated(total[who])]  # mantelhaen.test refuses lone people
  test <- function(answer) mantelhaen.test(table(answers$group[who], answer[who], total[who]) + 0, correct = FALSE)
  whole <- test(extra[[item]])
  keep(groups, item, c(distractors = whole$statistic[[1]], df = whole$parameter[[1]]))
  option <- test(extra[[item]] == "B")
  keep(groups, item, c(option_b = option$statistic[[1]], option_b_odds = option$estimate[[1]]))
}
write.csv(do.call(rbind, rows), "survey.csv", row.names = FALSE, quote = FALSE)
cat("survey", format(packageVersion("survey")), "on", R.version.string, "\n", file = "versions.txt", append = TRUE)
