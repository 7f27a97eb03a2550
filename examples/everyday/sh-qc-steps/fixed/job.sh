#!/bin/sh
set -e
# drop flagged records and the flag column, then count frost records per station
gzip -dc obs.csv.gz | grep -v BAD | cut -d, -f1-5 | tr , '\t' |
  awk '$3 < 0 { n[$1]++ } END { for (s in n) print s, n[s] }' | sort > result.txt
