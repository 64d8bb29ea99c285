"""The `isoprism` command, which hands its arguments to Snakemake."""
