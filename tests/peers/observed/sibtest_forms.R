# Freezes mirt's SIBTEST of bundles, and its crossing SIBTEST. Run in this folder, after make.R.
answers <- read.csv("answers.csv")
answers <- answers[answers$group != "c", ]
y <- as.matrix(answers[, -(1:2)])
test <- function(studied, matching) mirt::SIBTEST(y, answers$group, studied, matching, focal_name = "b")
row <- function(name, found) data.frame(
  name, beta = found$beta[1], beta_se = found$SE[1], sibtest = found$X2[1],
  beta_crossing = found$beta[2], crossing = found$X2[2], crossing_df = found$df[2]
)
bundles <- list(binary = c(1, 2), mixed = c(1, 8, 9))
rows <- lapply(names(bundles), function(name) row(name, test(bundles[[name]], setdiff(1:10, bundles[[name]]))))
# mirt rounds the crossing point to one significant digit, so the matching score stays below ten.
for (j in c(1, 2, 8, 9)) rows[[length(rows) + 1]] <- row(colnames(y)[j], test(j, c(3:7, 10)))
write.csv(do.call(rbind, rows), "sibtest_forms.csv", row.names = FALSE, quote = FALSE)
