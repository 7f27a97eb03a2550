#!/bin/sh
set -e
./spectrum run042.lst
