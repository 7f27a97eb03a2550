#!/bin/sh
set -e
./depth
