# Writes edger.json: negative binomial counts with edgeR's quasi-likelihood test. edgeR 3.40.2.
suppressMessages(library(edgeR))
set.seed(1)
genes <- 800
sheet <- data.frame(
  sample = sprintf("s%02d", 1:10), group = rep(c("a", "b"), 5), patient = paste0("p", 0:9 %/% 2),
  age = round(rnorm(10, 60, 9), 1)
)
level <- exp(rnorm(genes, 4, 1.6))
change <- rnorm(genes) * (runif(genes) < 0.3) + (1:genes <= 40) * 2
means <- outer(level, exp(rnorm(10, 0, 0.4))) * exp(outer(change, sheet$group == "b"))
counts <- matrix(rnbinom(genes * 10, mu = means, size = 1 / ((0.04 + 1 / level) * exp(rnorm(genes, 0, 0.6)))), genes)
counts <- counts[rowSums(counts) > 10, ]
library <- calcNormFactors(DGEList(counts))
tests <- lapply(list(plain = ~group, paired = ~ patient + age + group), function(formula) {
  design <- model.matrix(formula, sheet)
  signif(glmQLFTest(glmQLFit(estimateDisp(library, design), design))$table[c("logFC", "PValue")], 5)
})
jsonlite::write_json(
  list(sheet = sheet, counts = counts, factors = library$samples$norm.factors, tests = tests), "edger.json",
  digits = NA, dataframe = "columns"
)
