"""The training input: each rank reads its own shards."""

import tensorflow as tf

FEATURES = {
    "waveform": tf.io.FixedLenFeature([1500], tf.float32),
    "label": tf.io.FixedLenFeature([], tf.int64),
}


def parse(record):
    example = tf.io.parse_single_example(record, FEATURES)
    return example["waveform"], example["label"]


def training_set(folder, rank, ranks, batch_size=512):
    shards = sorted(tf.io.gfile.glob(f"{folder}/train-*.tfrecord"))[rank::ranks]
    records = tf.data.TFRecordDataset(shards, buffer_size=8192)
    records = records.shuffle(buffer_size=20000)
    return records.map(parse, num_parallel_calls=tf.data.AUTOTUNE).batch(batch_size).prefetch(2)
