#!/usr/bin/env bash
# real_data.sh PIXSTAT PYTHON: compares a binary with real datasets with known answers. They are other people's, so
# they are not in this repository; their checker comes with them.
set -euo pipefail
pixstat=$1 python=$2

if [[ -z ${PIXSTAT_TEST_DATA:-} ]]; then
  echo "skipped: set PIXSTAT_TEST_DATA to the folder of real datasets"
  exit 77
fi
"$python" "$PIXSTAT_TEST_DATA/../tools/check.py" "$pixstat" main formats containers preprocess details layouts volumes \
  video tables
"$python" "$PIXSTAT_TEST_DATA/../tools/check_wild.py" "$pixstat" files formats arrays

for dataset in imagenet-500 cifar10-test.tar.gz satellite/sentinel1; do
  expected=$("$pixstat" "$PIXSTAT_TEST_DATA/$dataset" --json --threads 1)
  for threads in 2 7; do
    diff <(echo "$expected") <("$pixstat" "$PIXSTAT_TEST_DATA/$dataset" --json --threads $threads)
  done
done
