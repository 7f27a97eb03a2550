#!/bin/sh
set -e
mkdir -p work
# drop flagged records, then the flag column
gzip -dc obs.csv.gz | grep -v BAD | cut -d, -f1-5 | tr , '\t' | gzip > work/clean.tsv.gz
# frost records per station
gzip -dc work/clean.tsv.gz | awk '$3 < 0 { n[$1]++ } END { for (s in n) print s, n[s] }' | sort > result.txt
rm -r work
