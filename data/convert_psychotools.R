# Writes verbal_aggression.csv, math_exam.csv and spisa.csv from Debian's r-cran-psychotools and
# r-cran-psychotree. Run it in this folder: Rscript convert_psychotools.R

save_csv <- function(table, name) write.csv(table, name, row.names = FALSE, quote = FALSE)

data("VerbalAggression", package = "psychotools")
with(VerbalAggression, {
  stopifnot((resp > 0) == resp2) # so the binary version needs no file of its own
  save_csv(data.frame(gender, anger, resp), "verbal_aggression.csv")
})

data("MathExam14W", package = "psychotools")
with(MathExam14W, {
  answers <- unclass(solved)[, ]
  people <- data.frame(batch = group, gender, study, semester, attempt, tests)
  save_csv(cbind(people, answers), "math_exam.csv")
})

data("SPISA", package = "psychotree")
with(SPISA, {
  topics <- c("politics", "history", "economy", "culture", "science")
  colnames(spisa) <- paste0(rep(topics, each = 9), 1:9)
  save_csv(data.frame(gender, age, semester, elite, spon, spisa), "spisa.csv")
})
