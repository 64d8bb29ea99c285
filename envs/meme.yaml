channels:
  - conda-forge
  - bioconda
dependencies:
  - meme =5.5.7
