#!/bin/sh
set -e
lmp -in in.argon -screen none
