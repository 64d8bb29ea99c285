# A loop over cancor on pairs of genes of the given sizes: prints seconds per pair.
arguments <- as.integer(commandArgs(TRUE))
genes <- lapply(arguments[-1], function(p) matrix(rlnorm(arguments[1] * p), arguments[1]))
pairs <- combn(length(genes), 2)
seconds <- system.time(for (at in seq_len(ncol(pairs))) sum(cancor(genes[[pairs[1, at]]], genes[[pairs[2, at]]])$cor^2))
cat(seconds[["elapsed"]] / ncol(pairs), "\n")
