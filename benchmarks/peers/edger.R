# edgeR's quasi-likelihood test of counts.tsv by sheet.tsv's group: writes q.tsv, prints seconds.
suppressMessages(library(edgeR))
path <- function(name) file.path(commandArgs(TRUE)[1], name)
counts <- as.matrix(data.table::fread(path("counts.tsv"), nThread = 1))
design <- model.matrix(~group, read.delim(path("sheet.tsv")))
seconds <- system.time({
  test <- glmQLFTest(glmQLFit(estimateDisp(calcNormFactors(DGEList(counts)), design), design))
})[["elapsed"]]
write(p.adjust(test$table$PValue, "BH"), path("q.tsv"), ncolumns = 1)
cat(seconds, "\n")
