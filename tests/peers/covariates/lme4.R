# The lasso's refit as a mixed model. Run from the project's root, after psychotree.R.
suppressMessages(library(lme4))
wide <- read.csv("tests/peers/covariates/answers.csv")
wide$income <- (wide$income - mean(wide$income)) / sqrt(mean((wide$income - mean(wide$income))^2))
long <- na.omit(data.frame(person = seq_len(nrow(wide)), income = wide$income,
  item = rep(paste0("q", 1:9), each = nrow(wide)), y = unlist(wide[paste0("q", 1:9)])))
long$dif <- long$income * (long$item == "q5")
fit <- glmer(y ~ 0 + item + income + dif + (1 | person), long, binomial, nAGQ = 15,
  control = glmerControl("bobyqa"))
found <- data.frame(lme4 = format(packageVersion("lme4")), loglik = c(logLik(fit)),
  mu = fixef(fit)[["income"]], beta = fixef(fit)[["dif"]], se = sqrt(vcov(fit)["dif", "dif"]))
write.csv(found, "tests/peers/covariates/lme4.csv", row.names = FALSE, quote = FALSE)
