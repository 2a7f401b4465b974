#!/bin/bash
# Eight cores of one node. They are threads, so there is no launcher.
#   sbatch 1x8.sbatch TWEETS PLACES
#SBATCH --job-name=tweets-1x8
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=1G
#SBATCH --time=00:30:00
set -euo pipefail

muster tweets "$1" --places "$2" --out answers --report 1x8.html
