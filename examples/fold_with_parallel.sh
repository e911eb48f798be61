#!/usr/bin/env bash
# Folds every file under a directory with GNU parallel, and writes the sum to standard output.
# Usage: fold_with_parallel.sh DIRECTORY [OPTION OF PARALLEL]...
set -euo pipefail
directory=${1:?give a directory of profiles}
shift

# Each batch gives folded text, and folded text folds to itself. A failed batch stops the job;
# its message names the file.
shards=$(mktemp)
trap 'rm -f "$shards"' EXIT
find -L "$directory" -type f -print0 |
    parallel --null --max-args 25 --halt now,fail=1 "$@" collapse-any --nthreads 1 -- >"$shards"
collapse-any --format folded <"$shards"
