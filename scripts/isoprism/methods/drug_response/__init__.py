"""Predicting drug response from splicing and expression (Simpson et al. 2021)."""
