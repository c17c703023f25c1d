# Runs one file of testthat's tests, or only the test that is named third, and writes a line of TAP for each.
arguments <- commandArgs(trailingOnly = TRUE)
tests <- new.env()
tests$test_that <- function(name, code) {
  if (length(arguments) < 3 || name == arguments[3]) {
    eval.parent(substitute(testthat::test_that(name, code)))
  }
}
source("leap.R", local = tests)
lines <- character()
for (test in testthat::test_file(arguments[1], reporter = "silent", env = tests)) {
  faults <- Filter(function(result) !inherits(result, c("expectation_success", "expectation_warning")), test$results)
  details <- unlist(lapply(faults, function(fault) strsplit(conditionMessage(fault), "\n")))
  lines <- c(lines, paste(if (length(faults)) "not ok -" else "ok -", test$test), sprintf("# %s", details))
}
writeLines(lines, arguments[2])
