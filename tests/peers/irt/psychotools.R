# Freezes psychotools' anchor criteria for its verbal aggression data, by gender.
# Run in this folder, with multcomp installed: Rscript psychotools.R
suppressMessages(library(psychotools))
data("VerbalAggression", package = "psychotools")
criteria <- sapply(c("MT", "MP", "MTT", "MPT", "NST", "AO"), function(select) {
  anchor(resp2 ~ gender, data = VerbalAggression, class = "constant", select = select, length = 4)$criteria
})
forward <- anchor(resp2 ~ gender, data = VerbalAggression, class = "forward", select = "MTT")
table <- data.frame(item = colnames(VerbalAggression$resp2), round(criteria, 5),
                    forward_MTT = seq_len(24) %in% forward$anchor_items,
                    version = as.character(packageVersion("psychotools")))
write.csv(table, "psychotools.csv", row.names = FALSE)
