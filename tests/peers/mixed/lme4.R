# The four mixed models in lme4. From the repository's root:
#   Rscript tests/peers/mixed/lme4.R [OUTPUT.json [CASE ...]]
# benchmarks/mixed_models.py runs this too, for the times.
suppressMessages(library(lme4))
arguments <- commandArgs(trailingOnly = TRUE)

to_long <- function(wide, group, items) {
  na.omit(data.frame(
    y = as.integer(unlist(wide[items]) > 0), person = seq_len(nrow(wide)), group = wide[[group]],
    item = factor(rep(items, each = nrow(wide)), items)
  ))
}
wide <- read.csv("data/verbal_aggression.csv")
aggression <- to_long(wide, "gender", names(wide)[-(1:2)])
aggression$male <- as.integer(aggression$group == "male")
aggression$do <- grepl("Do", aggression$item) - 0.5
# Six items, of which the first three are anchors. Every seventh answer is missing.
six <- droplevels(aggression[as.integer(aggression$item) <= 6, ])
six <- six[(six$person + as.integer(six$item)) %% 7 != 0, ]
six$studied <- outer(as.integer(six$item), 4:6, "==") * six$male
wide <- read.csv("tests/peers/mixed/countries.csv")
countries <- to_long(wide, "group", names(wide)[-1])
countries$wordy <- (as.integer(countries$item) %% 2 == 0) - 0.5
for (j in 1:8) countries[[paste0("i", j)]] <- as.integer(as.integer(countries$item) == j)

cases <- list(
  fixed_fixed = list(y ~ 0 + item + male + studied + (1 | person), six, 15),
  random_fixed = list(y ~ do * male + (1 | person) + (1 | item) + (0 + male | item), aggression, 1),
  fixed_random = list(
    y ~ 0 + item + (1 | person) + (1 + i1 + i2 + i3 + i4 + i5 + i6 + i7 + i8 || group), countries, 1
  ),
  random_random = list(
    y ~ wordy + (1 | person) + (1 | item) + (1 + wordy || group) + (1 | item:group), countries, 1
  )
)
if (length(arguments) > 1) cases <- cases[arguments[-1]]

results <- lapply(cases, function(case) {
  # The quickest settings, except where the trait is integrated out exactly.
  exact <- case[[3]] > 1
  control <- glmerControl(optimizer = if (exact) "bobyqa" else "nloptwrap", calc.derivs = exact)
  time <- system.time(fit <- glmer(case[[1]], case[[2]], binomial, control, nAGQ = case[[3]]))
  sds <- as.data.frame(VarCorr(fit))
  modes <- ranef(fit, condVar = FALSE)
  list(
    seconds = sum(time[1:2]), loglik = as.numeric(logLik(fit)),
    fixed = as.list(fixef(fit)), se = as.list(sqrt(diag(as.matrix(vcov(fit))))),
    sd = as.list(setNames(sds$sdcor, paste(sub("\\.[0-9]+$", "", sds$grp), sds$var1))),
    random = lapply(modes[names(modes) != "person"], as.list)
  )
})
results$versions <- paste(R.version.string, "lme4", packageVersion("lme4"))
output <- if (length(arguments)) arguments[1] else "tests/peers/mixed/lme4.json"
jsonlite::write_json(results, output, auto_unbox = TRUE, digits = 5)
