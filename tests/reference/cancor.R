# Writes cancor.json: genes of skewed exons, and the squared canonical correlations of each pair. R 4.2.2.
set.seed(1)
shared <- rnorm(24)
genes <- lapply(c(1, 3, 4, 8, 15), function(p) round(exp(matrix(rnorm(24 * p), 24) + shared / 2) * 20))
genes[[3]][, 4] <- genes[[3]][, 1] + 2 * genes[[3]][, 2]
genes[[2]][, 3] <- 7
pairs <- apply(combn(5, 2), 2, function(pair) cancor(genes[[pair[1]]], genes[[pair[2]]])$cor^2)
jsonlite::write_json(list(genes = lapply(genes, t), squares = pairs), "cancor.json", digits = NA)
