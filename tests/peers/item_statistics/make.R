# Writes results.json. Run it in this folder, with the R packages mirt and jsonlite.
data <- read.csv("../../../data/verbal_aggression.csv")
items <- data[-(1:2)]

classical <- function(items) {
  stats <- mirt::itemstats(items)
  with(stats$itemstats, list(
    alpha = stats$overall$alpha, mean = mean, sd = sd, item_rest = total.r_if_rm
  ))
}

weighted <- lapply(items, function(x) {
  cov.wt(cbind(x, rowSums(items) - x), wt = data$anger, cor = TRUE)
})
covariance <- cov.wt(items, wt = data$anger)$cov

jsonlite::write_json(list(
  versions = list(R = format(getRversion()), mirt = format(packageVersion("mirt"))),
  all = classical(items),
  male = classical(items[data$gender == "male", ]),
  weighted_by_anger = list(
    alpha = ncol(items) / (ncol(items) - 1) * (1 - sum(diag(covariance)) / sum(covariance)),
    mean = unname(sapply(weighted, function(w) w$center[1])),
    sd = unname(sqrt(diag(covariance))),
    item_rest = unname(sapply(weighted, function(w) w$cor[1, 2]))
  )
), "results.json", auto_unbox = TRUE, digits = 10, pretty = TRUE)
