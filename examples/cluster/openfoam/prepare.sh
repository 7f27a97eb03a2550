#!/bin/sh
set -e
cp -r "$CHECKOUT"/tests/remedies/jobs/cavity/* .
sed -i "/^endTime/s/0.2/1/" system/controlDict
