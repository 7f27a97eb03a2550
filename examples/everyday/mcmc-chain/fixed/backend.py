import os

from h5py import File


class ChainStore:
    def __init__(self, path, nsteps, nwalkers, ndim):
        self._f = File(path, "w")
        self.chain = self._f.create_dataset("chain", (nsteps, nwalkers, ndim), "f8")

    def save(self, i, positions):
        self.chain[i] = positions
        if i % 500 == 499:
            self._checkpoint()

    def _checkpoint(self):
        # jobs on the shared queue get pre-empted
        self._f.flush()
        os.fsync(self._f.id.get_vfd_handle())

    def __enter__(self):
        return self

    def __exit__(self, *exc):
        self._f.close()
