import h5py


class Events:
    def __init__(self, path):
        self.file = h5py.File(path, "r")
        self.muon = {k: d[:] for k, d in self.file["muon"].items()}

    def __len__(self):
        return len(self.muon["pt"])

    def __iter__(self):
        for i in range(len(self)):
            yield {k: self.muon[k][i] for k in ("pt", "eta", "iso")}


def passes(mu):
    return mu["pt"] > 25 and abs(mu["eta"]) < 2.4 and mu["iso"] < 0.15


events = Events("events.h5")
print(sum(passes(mu) for mu in events), "of", len(events))
