outputs = {}


def emit(sample, name, seq):
    if sample not in outputs:
        outputs[sample] = open(f"samples/{sample}.fa", "w")
    outputs[sample].write(f">{name}\n{seq}\n")


def main():
    with open("lane.tsv") as lane:
        for line in lane:
            name, sample, seq = line.split()
            emit(sample, name, seq)
    for out in outputs.values():
        out.close()


if __name__ == "__main__":
    main()
