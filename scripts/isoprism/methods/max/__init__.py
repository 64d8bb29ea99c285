"""MAX: the mutant and the wild-type expression of each isoform (Deng et al. 2022)."""
