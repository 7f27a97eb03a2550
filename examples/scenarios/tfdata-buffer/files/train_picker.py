"""Trains a classifier of seismic waveforms with Horovod."""

import sys

import horovod.tensorflow.keras as hvd
import tensorflow as tf
from input_pipeline import training_set

hvd.init()
tf.config.set_visible_devices(tf.config.list_physical_devices("GPU")[hvd.local_rank()], "GPU")

model = tf.keras.Sequential([tf.keras.layers.Dense(512, "relu"), tf.keras.layers.Dense(3, "softmax")])
model.compile(hvd.DistributedOptimizer(tf.keras.optimizers.Adam()), "sparse_categorical_crossentropy")
model.fit(
    training_set(sys.argv[1], hvd.rank(), hvd.size()),
    epochs=2,
    callbacks=[hvd.callbacks.BroadcastGlobalVariablesCallback(0)],
    verbose=2 if hvd.rank() == 0 else 0,
)
if hvd.rank() == 0:
    model.save_weights("picker.weights.h5")
