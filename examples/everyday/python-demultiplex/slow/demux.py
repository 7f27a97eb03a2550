def emit(sample, name, seq):
    with open(f"samples/{sample}.fa", "a") as out:
        out.write(f">{name}\n{seq}\n")


def main():
    with open("lane.tsv") as lane:
        for line in lane:
            name, sample, seq = line.split()
            emit(sample, name, seq)


if __name__ == "__main__":
    main()
