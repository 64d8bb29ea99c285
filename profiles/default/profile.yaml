# Snakemake reads this by itself.

# What a killed run left unfinished is made again.
rerun-incomplete: true
# Each rule's `basis` follows the content of its code. Snakemake's trigger `code` follows the dates
# of scripts, so that installing again would rerun everything, downloads included.
rerun-triggers: [mtime, params, input, software-env]
