# snakemake --profile profiles/slurm. docs/clusters.md says how to add an account and a partition.
executor: slurm
jobs: 200
# The most that one submission takes. A group's jobs share them.
cores: 8
# For downloads and other small jobs, which run where Snakemake does.
local-cores: 4
# Each retry doubles the memory and the time.
retries: 2
keep-going: true
latency-wait: 60
# So many small jobs are one submission.
group-components:
  analysis_report: 8
  check_fastq: 24
  feature_counts: 12
  max_rapmap: 24
  max_reads: 24
  max_salmon: 24
  max_sample: 24
  scan_bam: 24
  simulate_bam: 48
