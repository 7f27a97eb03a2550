#!/bin/sh
# Four steps: make samples, of which one is far larger; compress them; cut an index into tiny files; gather those.
set -e
mkdir -p samples packed pieces

for sample in 1 2 3 4; do
    lines=$((sample == 1 ? 6000000 : 300000))
    seq "$lines" > "samples/$sample.txt"
done

for sample in 1 2 3 4; do
    gzip -c "samples/$sample.txt" > "packed/$sample.gz" &
done
wait

split -l 100 -d -a 4 samples/2.txt pieces/
tar -cf result.tar packed pieces
