# R's quasi-binomial glm on each row of inclusion.tsv and exclusion.tsv: prints seconds per event.
arguments <- commandArgs(TRUE)
read <- function(name) read.delim(file.path(arguments[1], paste0(name, ".tsv")))
sheet <- read("sheet")
inclusion <- as.matrix(read("inclusion"))
exclusion <- as.matrix(read("exclusion"))
formula <- as.formula(paste("reads ~", arguments[2]))
seconds <- system.time(for (event in seq_len(nrow(inclusion))) {
  reads <- cbind(inclusion[event, ], exclusion[event, ])
  suppressWarnings(coef(summary(glm(formula, quasibinomial, sheet))))
})[["elapsed"]]
cat(seconds / nrow(inclusion), "\n")
