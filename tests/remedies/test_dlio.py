"""DLIO computes nothing, so its results are the steps that it takes and the bytes that it reads."""

import re

import pytest

pytestmark = pytest.mark.slow

WORKLOAD = """
    model: tiles
    framework: pytorch
    workflow:
      generate_data: False
      train: True
    dataset:
      data_folder: data
      format: npz
      num_files_train: {files}
      num_samples_per_file: 1
      record_length: 4096
    reader:
      data_loader: pytorch
      batch_size: 10
      read_threads: 1
      multiprocessing_context: fork
    train:
      epochs: 1
      computation_time: 0.001
"""
DLIO = "dlio_benchmark --config-dir=config workload=tiles ++workload.output.folder=results"


def generate(job):
    job.shell(f"rm -rf data; {DLIO} ++workload.workflow.generate_data=True ++workload.workflow.train=False")
    job.shell("rm -rf results hydra_log")


def tiles(job, files, options=""):
    job.load("learning")
    job.write("config/workload/tiles.yaml", WORKLOAD.format(files=files))
    job.script(f"#SBATCH --cpus-per-task=3\nmpiexec -n 1 {DLIO} {options}")
    generate(job)


def steps(run):
    return int(re.search(r"Ending block 1 - (\d+) steps", run.text("results/dlio.log"))[1])


@pytest.mark.remedy("dlio-read-threads")
@pytest.mark.parametrize(("files", "options"), [(210, ""), (200, "++workload.reader.read_threads=0")])
def test_read_threads(job, files, options):
    tiles(job, files, options)
    before, after = job.before_and_after()
    assert steps(after) == steps(before) == files // 10
    assert after.count("POSIX_BYTES_READ", "*.npz") == before.count("POSIX_BYTES_READ", "*.npz")
    assert (len(before.readers("*.npz")), len(after.readers("*.npz"))) == (1, 2)


@pytest.mark.remedy("dlio-samples-per-file")
def test_samples_per_file(job):
    tiles(job, 500)
    before = job.run()
    [setting] = job.settings_to_place(before, allow="B")
    edits = f"s/num_samples_per_file: 1/{setting['text']}/; s/train: 500/train: {500 // int(setting['value'])}/"
    job.shell(f"sed -i '{edits}' config/workload/tiles.yaml")
    generate(job)
    after = job.run()
    assert steps(after) == steps(before) == 50
    assert len(after.names("data/train/*")) == 5
