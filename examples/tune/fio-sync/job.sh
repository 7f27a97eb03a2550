#!/bin/sh
set -e
fio --output=fio.out checkpoint.fio
