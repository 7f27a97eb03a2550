import array
import random

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.remedy("pytorch-workers")]

SCRIPT = """\
import glob

import numpy as np
import torch
from torch.utils.data import DataLoader

NAMES = sorted(glob.glob("data/*.bin"))

{samples}

torch.manual_seed(1)
model = torch.nn.Linear(255, 1)
optimiser = torch.optim.SGD(model.parameters(), lr=0.001)
loader = DataLoader(Samples(), {arguments})
for epoch in range(2):
    for batch in loader:
        loss = (model(batch[:, 1:]).squeeze() - batch[:, 0] / 600).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        print(batch[:, 0].tolist(), loss.item())
"""
FILES = """\
class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return len(NAMES)

    def __getitem__(self, index):
        return torch.from_numpy(np.fromfile(NAMES[index], "f4"))
"""
STREAM = """\
class Samples(torch.utils.data.IterableDataset):
    def __iter__(self):
        for name in NAMES:
            yield torch.from_numpy(np.fromfile(name, "f4"))
"""
# Forked workers share the position in a file that is open already.
OPEN_FILE = """\
class Samples(torch.utils.data.Dataset):
    def __init__(self):
        self.file = open("all.bin", "rb")

    def __len__(self):
        return len(NAMES)

    def __getitem__(self, index):
        self.file.seek(index * 1024)
        return torch.frombuffer(bytearray(self.file.read(1024)), dtype=torch.float32)
"""
# Each worker has random numbers of its own.
AUGMENTED = FILES.replace('"f4"))', '"f4")) + torch.randn(256) / 100')


def train(job, samples, arguments):
    job.load("learning")
    (job.files / "data").mkdir()
    numbers = random.Random(1)
    for index in range(600):
        sample = array.array("f", [index, *(numbers.random() for _ in range(255))])
        (job.files / "data" / f"{index:03}.bin").write_bytes(sample)
    job.shell("cat data/*.bin > all.bin")
    job.write("train.py", SCRIPT.format(samples=samples, arguments=arguments))
    job.script("#SBATCH --cpus-per-task=3\npython train.py")


@pytest.mark.parametrize("arguments", ["batch_size=20, shuffle=True", "20, num_workers=0"])
def test_workers(job, arguments):
    train(job, FILES, arguments)
    before, after = job.before_and_after()
    assert len(before.output.splitlines()) == 60 and after.output == before.output
    assert (len(before.readers("data/*.bin")), len(after.readers("data/*.bin"))) == (1, 2 * 2), (
        "two workers in each epoch"
    )


@pytest.mark.parametrize("samples", [STREAM, OPEN_FILE, AUGMENTED], ids=["iterable", "open-file", "augmented"])
def test_workers_are_not_added_where_they_change_the_samples(job, samples):
    train(job, samples, "batch_size=20" if samples == STREAM else "batch_size=20, shuffle=True")
    before, after = job.before_and_after_any_patch()
    assert len(before.output.splitlines()) == 60 and after.output == before.output
