channels:
  - conda-forge
  - bioconda
dependencies:
  - bioconductor-polyester =1.38.0
  - rpy2 =3.5.11
