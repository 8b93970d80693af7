# Arguments: a CSV file whose last columns are items, their number, and "name|level|level|..." for
# each ordered covariate. Prints the median CPU seconds of a tree, and the sizes of its leaves.
suppressMessages(library(psychotree))
given <- commandArgs(TRUE)
table <- read.csv(given[1], stringsAsFactors = TRUE)
items <- tail(seq_along(table), as.integer(given[2]))
people <- table[-items]
for (order in strsplit(given[-(1:2)], "|", fixed = TRUE))
  people[[order[1]]] <- ordered(people[[order[1]]], order[-1])
model <- reformulate(names(people), "answers")
people$answers <- as.matrix(table[items])
seconds <- numeric(6)
for (k in 1:6) seconds[k] <- sum(system.time(tree <- raschtree(model, people, minsize = 30))[1:2])
cat(round(median(seconds[-1]), 3), table(predict(tree, type = "node")))
