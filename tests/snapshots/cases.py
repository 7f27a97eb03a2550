"""The shell commands whose output is pinned. The first word of a case's name is its folder in expected/."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Case:
    command: str
    timed: bool = False  # It measures a job, so all its numbers are masked.
    fitted: bool = False  # It fits trees, which another version of XGBoost grows differently.


SMALL = "examples/checkpoint-small-writes.darshan"
BUFFERED = "examples/checkpoint-buffered.darshan"
DXT = "examples/dxt-small-random-writes.darshan"
TRACE = "tests/stored/trace-1.node1.iotrace"
RECORDER = "tests/traces/recorder/shared-mpiio"
STUDY = "examples/study/results"
FIO = f"{STUDY}/fio/bursts/1"
EDGE = f"{STUDY}/python/edge/1"
STAGES = "examples/workflows/snapshots.jsonl"
SNAKEMAKE = "examples/workflows/snakemake"
INPUTS = "tests/snapshots/inputs"
WRF = "examples/scenarios/wrf-restart/job.darshan --job-files examples/scenarios/wrf-restart/files"
FORECASTER = "--model tests/stored/forecast-model-1.json"
# The stand-in server replies with the file of inputs/ that has the model's name.
LLM = "--llm --llm-provider openai --llm-url $LLM_URL --llm-no-cache --llm-model"
EXTENSIONS = {"text": "txt", "markdown": "md"}

CASES: dict[str, Case] = {}


def add(name, command, formats="", **traits):
    """One case, or one for each of the formats, which goes in at FORMAT or else at the end."""
    for form in formats.split() or [""]:
        option = f"--format {form}" if form else ""
        file = f"{name.replace(' ', '/', 1)}.{EXTENSIONS.get(form or 'text', form)}"
        assert file not in CASES, file
        line = command.replace("FORMAT", option) if "FORMAT" in command else f"{command} {option}"
        CASES[file] = Case(line.strip(), **traits)


for log in sorted(ROOT.glob("examples/*.darshan")):
    add(f"diagnose {log.stem}", f"iosage examples/{log.name}", "text json")
    add(f"explore {log.stem}", f"iosage explore examples/{log.name}", "text")
for log in sorted(ROOT.glob("examples/scenarios/*/job.darshan")):
    job = "iosage job.darshan --job-files files --allow all --patch $OUT/patch && cat $OUT/patch"
    add(f"scenarios {log.parent.name}", f"cd {log.parent.relative_to(ROOT)} && {job}")

add("diagnose small-writes", f"iosage diagnose {SMALL}", "markdown html csv")
add("diagnose parser-text", "iosage - < examples/checkpoint-small-writes.txt", "text")
add("diagnose folder", "iosage examples", "text csv markdown")
add("diagnose two", f"iosage {SMALL} {BUFFERED}", "jsonl")
add("diagnose trace", f"iosage {TRACE}", "text json")
add("diagnose trace-with-totals", "iosage tests/stored/trace-2.node1.iotrace", "text")
add("diagnose recorder", f"iosage {RECORDER}", "text json")
add("diagnose syscalls", f"iosage {FIO}", "text")
add("diagnose job-files", f"iosage diagnose {WRF}", "text json markdown html")
add("diagnose patch", f"iosage {WRF} --patch $OUT/patch && cat $OUT/patch")
add("diagnose anonymize", f"iosage {WRF} --anonymize", "text json")
add("diagnose rules", f"iosage {SMALL} --detector rules --fail-on any", "text json")
add("diagnose stored-model", f"iosage {SMALL} --model tests/stored/model-1.json --threshold 0.5")
add("diagnose merge", f"iosage {SMALL} {BUFFERED} --merge")
add("diagnose peers", f"iosage {SMALL} --store fleet.db", "text json")
add("diagnose prompt", f"iosage {WRF} --show-prompt")
add("diagnose llm", f"iosage {WRF} {LLM} advice-reply", "text json")

add("explore dxt", f"iosage explore {DXT} --top 3", "json markdown csv html")
add("explore counters", f"iosage explore {DXT} --counters")
add("explore trace", f"iosage explore {TRACE} --view all --top 3", "text json")
add("explore recorder", f"iosage explore {RECORDER} --layer mpiio --view call,process")
add("explore syscalls", f"iosage explore {FIO} --view all")
add("explore periodic", f"iosage explore {STUDY}/gromacs/water/1")
add("explore bins", f"iosage explore {DXT} --view time --bin 2ms --whole-calls --in process=1", "text csv")
add("explore where", f"iosage explore {TRACE} --where \"file ~ '*.*' and (small or size > 1e6)\"")
add("explore group", f"iosage explore {TRACE} --group 'big=size >= 4096' --view group")
add("explore rule-file", f"iosage explore {DXT} --rules {INPUTS}/rules.toml --view direction", "text json")
add("explore anonymize", f"iosage explore {TRACE} --anonymize")
add("explore runs", f"iosage explore {STUDY}", "text json markdown")
add("explore like", f"iosage explore {FIO} --like {STUDY} --top 1")

add("compare logs", f"iosage compare {SMALL} {BUFFERED}", "text json markdown")
add("compare traces", f"iosage compare {TRACE} {RECORDER}")
add("dump counters", f"iosage dump {SMALL}", "text json csv")
add("dump total", "iosage dump examples/healthy-collective.darshan --total --module MPI-IO --anonymize", "text json")
add("dump dxt", f"iosage dump {DXT} --dxt", "text json csv")
add("dump events", f"iosage dump {TRACE} --events", "text json csv")
add("cards all", "iosage cards", "text json markdown")
add("cards added", "iosage cards misaligned_requests --knowledge examples/misaligned")
add("export calls", f"iosage export {EDGE}", "json jsonl csv")
add("export chrome", f"iosage export {TRACE} --format chrome")
add("export samples", f"iosage export {FIO} --samples dstat", "csv")
add("export folder", f"iosage export {STUDY}/python -o $OUT/json/ && find $OUT -type f | sort")

add("fleet scan", "iosage fleet scan examples/*.darshan --store $OUT/new.db", "text json")
SHARDS = "for i in 0 1; do iosage fleet scan examples/*.darshan --shard $i/2 --store $OUT/$i.db; done"
add("fleet merge", f"{SHARDS} && iosage fleet merge $OUT/0.db $OUT/1.db --store $OUT/all.db")
add("fleet stats", "iosage fleet stats fleet.db", "text json markdown")
add("fleet pages", "iosage fleet pages fleet.db --top 2 -f text -o $OUT/pages && cat $OUT/pages/*")
add("fleet jobs", "iosage fleet stats fleet.db --min-processes 16", "csv jsonl")
add("fleet filtered", "iosage fleet stats fleet.db --since 2020-01-01 --pattern access_granularity --min-bytes 1M")
add("fleet stored", "gzip -dc tests/stored/store-1.db.gz > $OUT/1.db && iosage fleet stats $OUT/1.db --by day")
add("fleet cluster", "iosage fleet cluster fleet.db --min-bytes 1M", "text json markdown", fitted=True)

add("workflow stages", f"iosage workflow {STAGES}", "text json markdown csv html")
add("workflow snakemake", f"iosage workflow {SNAKEMAKE}", "text json jsonl")
add("workflow nextflow", f"iosage workflow {INPUTS}/nextflow-trace.txt", "text html")
add("workflow report", "iosage workflow examples/workflows/nextflow-report.html", "text markdown csv")
add("workflow logs", f"iosage workflow {SMALL} {TRACE}")
add("workflow llm", f"iosage workflow {SNAKEMAKE} {LLM} stage-reply", "text json")

add("forecast train", f"iosage forecast train {STUDY}/python -o $OUT/model.json && cat $OUT/model.json")
add("forecast predict", f"iosage forecast predict {FIO} {FORECASTER}", "text json markdown")
add("forecast evaluate", f"iosage forecast evaluate {STUDY}/python {TRACE}", "text json markdown")
add("forecast evaluate-stored", f"iosage forecast evaluate {FIO} {FORECASTER}")

add("train default", "iosage train default --data examples -o $OUT/model.json")
add("evaluate detector", "iosage evaluate detector --data examples", "text json markdown")
add("evaluate rules", "iosage evaluate detector --data examples --detector rules")
add("evaluate thresholds", "iosage evaluate detector --data examples --sweep threshold=0.2,0.9")
add(
    "evaluate recipe",
    "iosage evaluate detector default --data data/training/labels.csv --folds 2 --seeds 1",
    fitted=True,
)
add("evaluate advice", "iosage evaluate advice --data examples --scenarios examples/scenarios", "text json markdown")
add("evaluate advice-llm", f"iosage evaluate advice --scenarios examples/scenarios/wrf-restart {LLM} advice-reply")
add("evaluate stages", f"iosage evaluate workflow --snapshots {STAGES}", "text json markdown")
add("evaluate stages-llm", f"iosage evaluate workflow --snapshots {STAGES} --only odd {LLM} stage-reply")
add("evaluate answers", f"iosage evaluate workflow --snapshots {STAGES} --answers tests/stored/answers-1.jsonl")
add("sweep list", "iosage sweep --list")
add("sweep plan", "iosage sweep examples/misaligned/plan.toml --list --knowledge examples/misaligned")

# All but the names differs from disk to disk.
PROBE = "iosage probe $OUT --quick --no-save FORMAT"
add("probe measures", f"{PROBE} | sed -n '/^Create/,/^Large writes/s/  .*//p'", "text")
add("probe fields", f"{PROBE} | sed -n '/warnings/q; s/: .*//p'", "json")

add("run copy", "cd $OUT && iosage run FORMAT -o - -- sh -c 'echo 1 > out'", "text json", timed=True)
PAIR = "cd $OUT && iosage validate --pairs 5 --seed 1 --no-trace --check-output out --baseline 'echo 1 > out'"
SAME = f"{PAIR} --candidate 'echo 1 > out; true' --journal journal"
# The second call takes its pairs from the journal of the first, in which the times are replaced.
TIMES = """awk '{ sub(/"baseline_seconds[^}]*/, "\\"baseline_seconds\\": 2." NR ", \\"candidate_seconds\\": 1") } 1'"""
REPLAY = f"{SAME} > first 2>&1 && {TIMES} journal > fixed && mv fixed journal && {SAME}"
add("validate plot", f"{REPLAY} --plot plot.svg -o report.txt && cat plot.svg")
add("validate faster", REPLAY, "text json markdown")
add("validate differs", f"{PAIR} --candidate 'echo 2 > out'", "text json")
TUNE = "cd $OUT && echo 'echo 1 > out' > job.sh && iosage tune --job-files job.sh --seed 1 FORMAT -- sh job.sh"
add("tune healthy", TUNE, "text json", timed=True)

ERRORS = {
    "usage": ["diagnos x", f"{SMALL} --format yaml", f"{SMALL} --threshold 2", "compare " + SMALL, "cards small"],
    "inputs": ["missing.darshan", "examples/checkpoint.c", "examples/tune", "workflow examples/labels.csv"],
    "explore": [f"explore {DXT} {words}" for words in ("--where 'size >'", "--where 'sise > 1'", "--view files")]
    + [f"explore {DXT} {words}" for words in ("--in process", "--group big", "--bin soon", "--layer none")],
    "fleet": [f"fleet stats fleet.db {words}" for words in ("--since soon", "--min-bytes 1X", "--pattern small")]
    + ["fleet stats missing.db", "fleet scan examples --store $OUT/a.db --shard 3/2"],
    "others": ["train default --data examples --set depth=x", "evaluate", f"forecast predict {FIO}", "validate"],
}
for topic, commands in ERRORS.items():
    add(f"errors {topic}", "\n".join(f'iosage {words}; echo "status $?" >&2' for words in commands))
add("errors truncated", f"head -c 1500 {SMALL} > $OUT/cut.darshan && iosage $OUT/cut.darshan")

add("help iosage", "iosage --help")
for words in (
    *("diagnose", "explore", "run", "compare", "validate", "tune", "workflow", "export", "dump", "cards", "sweep"),
    *("probe", "train", "evaluate", "fleet scan", "fleet merge", "fleet stats", "fleet pages", "fleet cluster"),
    "fleet serve",
    *("forecast train", "forecast predict", "forecast evaluate"),
    *("evaluate detector", "evaluate advice", "evaluate workflow"),
):
    add(f"help {words.replace(' ', '-')}", f"iosage {words} --help")
