# Stands in for the satellite-tile classifier
model:
  name: tiles

framework: pytorch

workflow:
  generate_data: False
  train: True
  checkpoint: False

dataset:
  data_folder: /scratch/proj10/tiles
  format: png
  num_files_train: 8000
  num_samples_per_file: 1
  record_length_bytes: 147456

reader:
  data_loader: pytorch
  batch_size: 20
  read_threads: 0  # easier to debug
  sample_shuffle: seed

train:
  epochs: 1
  computation_time: 0.2
