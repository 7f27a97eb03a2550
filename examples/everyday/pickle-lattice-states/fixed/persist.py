import gzip
import pickle


def save(obj, path):
    with gzip.open(path, "wb", compresslevel=1) as f:
        pickle.dump(obj, f, protocol=pickle.HIGHEST_PROTOCOL)
