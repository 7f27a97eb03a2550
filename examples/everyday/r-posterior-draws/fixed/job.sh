#!/bin/sh
set -e
Rscript chains.R
