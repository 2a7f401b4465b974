#!/bin/bash
# One core: the baseline.
#   sbatch 1x1.sbatch TWEETS PLACES
#SBATCH --job-name=tweets-1x1
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=1
#SBATCH --mem=1G
#SBATCH --time=00:30:00
set -euo pipefail

muster tweets "$1" --places "$2" --out answers --report 1x1.html
