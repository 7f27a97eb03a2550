#!/bin/sh
set -e
./plume
cksum conc.dat
