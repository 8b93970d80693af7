# Writes the files that tests/reading/test_formats.py opens: Rscript files.R, in this folder.
exam <- data.frame(
  town = factor(c("Zürich", "Köln", "Zürich", "Köln", "Zürich")),
  w = c(1.5, 2.25, 0.5, 3.5, 1.25), q1 = c(0L, 1L, 1L, 0L, 1L), q2 = c(1, NA, 0, 1, 1)
)
saveRDS(exam, "exam.rds")
write.table(exam, "exam.txt")
scores <- as.matrix(exam[3:4])
bare <- unname(scores)
remark <- "not a table"
save(exam, scores, bare, remark, file = "exam.rda")

# As haven::read_sav(user_na = TRUE) gives it.
labelled <- function(values) {
  structure(values,
    labels = c(Correct = 10, Incorrect = 79, Omitted = 99), na_values = 99,
    class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double")
  )
}
exam$q1 <- labelled(c(79, 10, 10, 79, 10))
exam$q2 <- labelled(c(10, 99, 79, 10, 10))
class(exam) <- c("tbl_df", "tbl", "data.frame")
saveRDS(exam, "haven.rds")
