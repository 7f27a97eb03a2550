#!/bin/sh
set -e
./wave
cksum snapshots.bin
