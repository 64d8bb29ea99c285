channels:
  - conda-forge
  - bioconda
dependencies:
  - rapmap =0.6.0
