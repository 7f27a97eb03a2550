#!/bin/sh
set -e
rm -f chain.txt
./chain
