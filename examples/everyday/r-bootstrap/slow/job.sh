#!/bin/sh
set -e
rm -f boot.rds
Rscript boot.R > result.txt
