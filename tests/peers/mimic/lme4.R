# A uniform Rasch MIMIC model with a continuous covariate is a logistic mixed model.
# From the repository's root: Rscript tests/peers/mimic/lme4.R
library(lme4)
wide <- read.csv("data/verbal_aggression.csv")
items <- setdiff(names(wide), c("gender", "anger"))[1:8]
n <- nrow(wide)
anger <- (wide$anger - mean(wide$anger)) / sqrt(mean((wide$anger - mean(wide$anger))^2))
long <- data.frame(
  y = as.integer(unlist(wide[items]) > 0), item = factor(rep(items, each = n), items),
  person = 1:n, male = as.integer(wide$gender == "male"), anger = anger
)
long$studied <- sapply(items[1:3], function(name) as.integer(long$item == name))
fit <- glmer(
  y ~ 0 + item + male + anger + male:studied + anger:studied + (1 | person), long, binomial,
  nAGQ = 21, control = glmerControl(optimizer = "bobyqa")
)
table <- coef(summary(fit))[-(1:8), ]
jsonlite::write_json(
  list(
    versions = paste(R.version.string, "lme4", packageVersion("lme4")), items = items,
    loglik = as.numeric(logLik(fit)), terms = rownames(table),
    estimate = unname(table[, 1]), se = unname(table[, 2])
  ),
  "tests/peers/mimic/lme4.json", auto_unbox = TRUE, digits = 6, pretty = TRUE
)
