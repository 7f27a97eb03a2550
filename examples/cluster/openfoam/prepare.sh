#!/bin/sh
set -e
cp -r "$CHECKOUT"/tests/remedies/jobs/cavity/* .
