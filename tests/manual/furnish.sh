# Fills the working folder with what the manual's commands name. $1 is the source folder.
source=$1
mkdir home scratch logs logs-of-one-job out
ln -s "$source/build" build
cp -r "$source"/{data,examples,knowledge} .
mkdir tests
cp -r "$source/tests/traces" tests
cp -r examples/study/results results
cp -r examples our-runs

cp examples/scenarios/wrf-restart/job.darshan examples/scenarios/wrf-restart/files/namelist.input .
printf '#!/bin/bash\n#SBATCH --nodes=4\nsrun ./wrf.exe\n' >job.slurm
cp examples/checkpoint-small-writes.darshan before.darshan
cp examples/checkpoint-buffered.darshan after.darshan
cp examples/{many-files,stat-storm}.darshan logs-of-one-job
cp examples/{many-files,stat-storm}.darshan logs
cp examples/dxt-small-random-writes.darshan logs

cc -g examples/checkpoint.c -o simulation
echo 'open("weights", "w").write("0")' >train.py
printf '#!/bin/sh\necho result >out.h5\nmkdir -p out\necho result >out/1\n' >sim
chmod +x sim
echo 'steps = 1' | tee old.in new.in >input.txt
printf -- '--- a/input.txt\n+++ b/input.txt\n@@ -1 +1 @@\n-steps = 1\n+steps = 2\n' >fix.patch

# Four ranks that write every 10 s for three minutes.
mkdir trace
for rank in 0 1 2 3; do
    for second in $(seq 0 10 180); do
        printf '{"name":"write","cat":"POSIX","pid":%d,"tid":%d,"ts":%d,"dur":900000,"ph":"X",' \
            $rank $rank $((second * 1000000))
        printf '"args":{"hostname":"node","fname":"/scratch/%d.h5","ret":4096}}\n' $rank
    done >trace/$rank.pfw
done

make_fleet facility 400 >/dev/null
mv facility/sacct.txt .
iosage fleet scan facility/logs --store fleet.db >/dev/null

cp examples/workflows/snapshots.jsonl stages.jsonl
head -2 stages.jsonl | python3 -c '
import json, sys
for line in sys.stdin:
    print(json.dumps({"id": json.loads(line)["id"], "predicted": "data_skew"}))' >answers.jsonl
printf 'task_id\tname\tstatus\tsubmit\trealtime\t%%cpu\n1\talign (1)\tCOMPLETED\t2026-01-05 10:00:00.000\t5m\t98%%\n' >trace.txt
cat >run.json <<'END'
{"name": "run", "schemaVersion": "1.5", "workflow": {
 "specification": {"tasks": [{"id": "stat-storm", "name": "stat-storm", "parents": [], "children": []}]},
 "execution": {"makespanInSeconds": 2, "tasks": [{"id": "stat-storm", "runtimeInSeconds": 2}]}}}
END
printf '[[site.file_system]]\npath = "/scratch"\npeak_mb_s = 4000\n' >site.toml
