#!/bin/sh
set -e
fio --output=fio.out fill.fio
