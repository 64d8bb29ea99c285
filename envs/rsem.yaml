channels:
  - conda-forge
  - bioconda
dependencies:
  - bowtie2 =2.5.4
  - rsem =1.3.3
