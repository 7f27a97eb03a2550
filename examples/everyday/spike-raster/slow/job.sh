#!/bin/sh
set -e
build/lifnet
cksum spikes.gdf
