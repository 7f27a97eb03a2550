#!/bin/sh
set -e
python3 cmd_diagram.py field7.cat
