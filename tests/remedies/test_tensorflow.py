import pytest
from harness import KiB, MiB

pytestmark = pytest.mark.slow

WRITE = """
    import random
    import tensorflow as tf

    numbers = random.Random(1)
    for shard in range(2):
        with tf.io.TFRecordWriter(f"train-{shard}.tfrecord") as writer:
            for _ in range(3000):
                writer.write(numbers.randbytes(8000))
"""
READ = """
    import zlib
    import tensorflow as tf

    shards = ["train-0.tfrecord", "train-1.tfrecord"]
    for batch in tf.data.TFRecordDataset({}).batch(100):
        print(zlib.crc32(b"".join(batch.numpy())))
"""


@pytest.mark.remedy("tfdata-buffer")
@pytest.mark.parametrize("arguments", ["shards, buffer_size=8192", "shards"])
def test_buffer(job, arguments):
    job.load("learning")
    job.write("write.py", WRITE)
    job.shell("python write.py && rm write.py")
    job.write("pipeline.py", READ.format(arguments))
    job.script("python pipeline.py")
    before, after = job.before_and_after()
    assert len(before.output.splitlines()) == 60 and after.output == before.output
    assert before.read_size("*.tfrecord") <= 256 * KiB and after.read_size("*.tfrecord") >= 4 * MiB
