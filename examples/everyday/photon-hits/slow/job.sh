#!/bin/sh
set -e
build/photons 900000
cksum hits.tsv
