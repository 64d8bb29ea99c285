"""SpliceNet: networks of isoforms whose exons vary together (Yalamanchili et al. 2014)."""
