# The paper's models in R, on the training lines of sheet.tsv. Prints the seconds of edgeR and of
# cv.glmnet, and the test AUROC of each model. It uses those of psi.tsv, counts.tsv and logs.tsv that exist.
suppressMessages({library(edgeR); library(glmnet)})
path <- function(name) file.path(commandArgs(TRUE)[1], paste0(name, ".tsv"))
read <- function(name) if (file.exists(path(name))) as.matrix(data.table::fread(path(name), header = TRUE, nThread = 1))
sheet <- read.delim(path("sheet"))
train <- sheet$set == "train"
y <- as.integer(sheet$class == "resistant")
psi <- read("psi")
counts <- read("counts")
logs <- read("logs")
design <- cbind(1, y[train])
chosen <- function(change, p) abs(change) >= quantile(abs(change), 0.95) & p.adjust(p, "BH") < 0.05
testing <- system.time(if (!is.null(counts)) {
  counts <- counts[rowMeans(counts[, train] >= 10) > 0.35, ]
  test <- glmQLFTest(glmQLFit(estimateDisp(calcNormFactors(DGEList(counts[, train])), design), design))$table
  logs <- log10(cpm(counts + 0.5))[chosen(test$logFC, test$PValue), ]
} else if (!is.null(logs)) {
  fit <- eBayes(lmFit(logs[, train], design), trend = TRUE)
  logs <- logs[chosen(fit$coefficients[, 2], fit$p.value[, 2]), , drop = FALSE]
})[["elapsed"]]
sets <- if (is.null(psi) || is.null(logs)) list(rbind(psi, logs)) else list(psi, logs, rbind(psi, logs))
set.seed(1)
folds <- sample(rep_len(1:10, sum(train)))
fitting <- system.time(areas <- sapply(sets, function(x) {
  if (nrow(x) < 2) return(0.5)
  fits <- lapply(c(0.1, 0.55, 1), function(alpha) cv.glmnet(t(x[, train]), y[train], family = "binomial", alpha = alpha, foldid = folds))
  scores <- predict(fits[[which.min(sapply(fits, function(fit) min(fit$cvm)))]], t(x[, !train]), s = "lambda.min")
  mean((sign(outer(scores[y[!train] == 1], scores[y[!train] == 0], "-")) + 1) / 2)
}))[["elapsed"]]
cat(testing, fitting, areas, "\n")
