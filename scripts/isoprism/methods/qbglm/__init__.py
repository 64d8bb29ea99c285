"""QBGLM: differential exon inclusion, its pathways and its motifs (Simpson et al. 2021)."""
