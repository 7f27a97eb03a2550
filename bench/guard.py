"""What the guard adds to a run: the same command under validate --patch, which guards it, and as two commands."""

import json
import shutil
import subprocess

from timing import IOSAGE, ROOT

WORK = ROOT / "build" / "bench" / "guard"
FILES = 10_000
SOURCE = """
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char** words) {
    char path[4096];
    for (int index = 0, files = atoi(words[3]); index < files; ++index) {
        sprintf(path, "%s/%d", words[2], words[1][0] == 'w' ? 0 : index);
        if (words[1][0] == 'f') {
            fclose(fopen(path, "w"));
        } else {
            const int file = open(path, O_WRONLY | O_CREAT, 0644);
            for (int turn = 0; words[1][0] == 'w' && turn < 100; ++turn) {
                pwrite(file, path, 64, 0);
            }
            close(file);
        }
        unlink(path);
    }
}
"""
CASES = {
    "A run that does nothing": "open . 0",
    "100 small writes per file, in the copy": f"write . {FILES}",
    "open and unlink, in the copy": f"open . {FILES}",
    "open and unlink, outside it": f"open ../scratch {FILES}",
    "fopen and unlink, in the copy": f"fopen . {FILES}",
    "fopen and unlink, outside it": f"fopen ../scratch {FILES}",
}


def seconds_of(*words: str) -> float:
    command = [str(IOSAGE), "validate", "--format", "json", "--pairs", "5", "--no-trace", *words]
    done = subprocess.run(command, cwd=WORK / "job", capture_output=True, text=True, check=True)
    return float(json.loads(done.stdout)["baseline"]["median_seconds"])


def main() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    for folder in ("job", "scratch"):
        (WORK / folder).mkdir(parents=True)
    (WORK / "idle.patch").write_text("--- /dev/null\n+++ b/note\n@@ -0,0 +1 @@\n+1\n")
    subprocess.run(["cc", "-w", "-O2", "-xc", "-", "-o", WORK / "files"], input=SOURCE, text=True, check=True)
    print("| Work | Unguarded | With the filter | With the library alone |\n|---|--:|--:|--:|")
    for title, arguments in CASES.items():
        command = f"../files {arguments}"
        plain = seconds_of("--baseline", command, "--candidate", command)
        guarded = [
            seconds_of("--patch", "../idle.patch", *more, "--", "sh", "-c", command)
            for more in ((), ("--unguarded", "nothing"))
        ]
        cells = [f"{seconds * 1000:.1f} ms ({seconds / plain:.2f})" for seconds in guarded]
        print(f"| {title} | {plain * 1000:.1f} ms | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
