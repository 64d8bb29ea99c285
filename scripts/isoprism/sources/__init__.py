"""Public cohorts, references and gene sets, turned into ordinary input files."""
