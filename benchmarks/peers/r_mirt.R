# Prints the CPU seconds that R mirt needs for one job, at its default settings.
# Arguments: CSV file, test (wald, ratio, ratio_all_others), item type, number of anchors, repeats.
suppressMessages(library(mirt))
args <- commandArgs(TRUE)
frame <- read.csv(args[1])
items <- frame[-ncol(frame)]
n <- ncol(items)
all_others <- args[2] == "ratio_all_others"
studied <- seq_len(if (all_others) n else n - as.integer(args[4]))
anchors <- if (all_others) names(items) else names(items)[-studied]
syntax <- sprintf("F = 1-%d", n)
if (args[3] == "3PL") syntax <- sprintf("%s\nPRIOR = (1-%d, g, norm, -1.0986, 0.5)", syntax, n)
steps <- max(items, na.rm = TRUE)
parameters <- switch(args[3], "2PL" = c("a1", "d"), "3PL" = c("a1", "d", "g"), c("a1", paste0("d", 1:steps)))

seconds <- replicate(as.integer(args[5]), system.time({
  model <- multipleGroup(items, mirt.model(syntax), factor(frame$group), itemtype = args[3],
    SE = args[2] == "wald", invariance = c(anchors, "free_means", "free_var"), verbose = FALSE)
  DIF(model, parameters, items2test = studied, Wald = args[2] == "wald",
    scheme = if (all_others) "drop" else "add", verbose = FALSE)
})[["user.self"]])
cat(min(seconds))
