#!/bin/sh
set -e
python3 - <<'PY'
import gzip, random
random.seed(0)
with gzip.open("obs.csv.gz", "wt", compresslevel=1) as f:
    for i in range(750000):
        f.write(f"ST{random.randrange(200):03d},{1600000000 + 60 * i},{random.gauss(12, 8):.2f},{random.gauss(1013, 9):.1f},"
                f"{random.random() * 100:.1f},{'BAD' if random.random() < .03 else 'OK'}\n")
PY
