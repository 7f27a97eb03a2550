/* An MPI job with one planted cause of slow I/O, or with that cause mended the way IOSage advises.
 *
 *   planted_io CAUSE slow|fixed COUNT SIZE [CAUSE ...] [compute MILLISECONDS]
 *
 * Each group of four words is one phase. COUNT is the number of pieces for each rank, and SIZE their bytes.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int rank, ranks;
static int is_fixed, count, size;
static char* data;

static void require(int holds, const char* what) {
    if (!holds) {
        perror(what);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static int open_file(const char* stem, int number, int flags) {
    char name[64];
    snprintf(name, sizeof name, "%s.%d", stem, number);
    const int file = open(name, flags, 0644);
    require(file >= 0, name);
    return file;
}

static void put(int file, long bytes, long offset) {
    require(pwrite(file, data, bytes, offset) == bytes, "pwrite");
}

static void put_all(const char* stem) {
    const int file = open_file(stem, rank, O_CREAT | O_WRONLY);
    const long total = (long)count * size;
    for (long done = 0; done < total; done += 4 << 20) {
        put(file, total - done < 4 << 20 ? total - done : 4 << 20, done);
    }
    close(file);
}

static void bulk(void) {
    put_all("bulk");
}

static void small_writes(void) {
    if (is_fixed) {
        put_all("records");
        return;
    }
    const int file = open_file("records", rank, O_CREAT | O_WRONLY);
    for (long piece = 0; piece < count; ++piece) {
        put(file, size, piece * size);
    }
    close(file);
}

static void random_writes(void) {
    if (is_fixed) {
        put_all("table");
        return;
    }
    const int file = open_file("table", rank, O_CREAT | O_WRONLY);
    for (long piece = 0; piece < count; ++piece) {
        put(file, size, piece * 7919 % count * size);
    }
    close(file);
}

static void syncs(void) {
    const int file = open_file("journal", rank, O_CREAT | O_WRONLY);
    for (long piece = 0; piece < count; ++piece) {
        put(file, size, piece * size);
        require((is_fixed && piece + 1 < count) || fsync(file) == 0, "fsync");
    }
    close(file);
}

static void many_files(void) {
    if (is_fixed) {
        put_all("tile");
        return;
    }
    for (int piece = 0; piece < count; ++piece) {
        const int file = open_file("tile", rank * count + piece, O_CREAT | O_WRONLY);
        put(file, size, 0);
        close(file);
    }
}

static void reopens(void) {
    close(open_file("status", rank, O_CREAT | O_WRONLY));
    for (int piece = 0; piece < (is_fixed ? 1 : count); ++piece) {
        struct stat status;
        const int file = open_file("status", rank, O_RDONLY);
        require(fstat(file, &status) == 0, "fstat");
        close(file);
    }
}

static void contention(void) {
    if (is_fixed) {
        put_all("field");
        return;
    }
    const int file = open_file("field", 0, O_CREAT | O_WRONLY);
    MPI_Barrier(MPI_COMM_WORLD);
    for (long piece = 0; piece < count; ++piece) {
        put(file, size, (piece * ranks + rank) * size);
    }
    close(file);
}

static MPI_File open_shared(const char* name, const char* hint, const char* value) {
    MPI_Info hints;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, hint, value);
    MPI_File file;
    require(MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR, hints, &file) == MPI_SUCCESS, name);
    MPI_Info_free(&hints);
    return file;
}

/* The ranks' pieces take turns in the file. */
static void view_own_pieces(MPI_File file) {
    MPI_Datatype pieces;
    MPI_Type_vector(count, size, size * ranks, MPI_BYTE, &pieces);
    MPI_Type_commit(&pieces);
    MPI_File_set_view(file, (MPI_Offset)rank * size, MPI_BYTE, pieces, "native", MPI_INFO_NULL);
    MPI_Type_free(&pieces);
}

static void write_pieces(const char* name,
                         int (*write_one)(MPI_File, MPI_Offset, const void*, int, MPI_Datatype, MPI_Status*)) {
    MPI_File file = open_shared(name, "romio_cb_write", "enable");
    if (is_fixed || write_one == NULL) {
        view_own_pieces(file);
        (is_fixed ? MPI_File_write_all : MPI_File_write)(file, data, count * size, MPI_BYTE, MPI_STATUS_IGNORE);
    } else {
        for (long piece = 0; piece < count; ++piece) {
            write_one(file, (piece * ranks + rank) * size, data, size, MPI_BYTE, MPI_STATUS_IGNORE);
        }
    }
    MPI_File_close(&file);
}

static void independent(void) {
    write_pieces("mesh", MPI_File_write_at);
}

static void small_collectives(void) {
    write_pieces("series", MPI_File_write_at_all);
}

/* An independent write through a view with holes makes ROMIO read each range first. */
static void sieving(void) {
    write_pieces("grid", NULL);
}

static void durable(void) {
    const int file = open_file("state", rank, O_CREAT | O_WRONLY);
    for (long piece = 0; piece < count; ++piece) {
        put(file, size, piece * size);
    }
    require(fsync(file) == 0, "fsync");
    close(file);
}

static const struct {
    const char* name;
    void (*run)(void);
} phases[] = {{"bulk", bulk},
              {"small", small_writes},
              {"random", random_writes},
              {"syncs", syncs},
              {"files", many_files},
              {"reopens", reopens},
              {"contention", contention},
              {"independent", independent},
              {"collectives", small_collectives},
              {"sieving", sieving},
              {"durable", durable}};

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int word = 1;
    for (; word + 3 < argc; word += 4) {
        is_fixed = strcmp(argv[word + 1], "fixed") == 0;
        count = atoi(argv[word + 2]);
        size = atoi(argv[word + 3]);
        data = calloc(count, size);
        size_t phase = 0;
        while (strcmp(phases[phase].name, argv[word]) != 0) {
            require(++phase < sizeof phases / sizeof *phases, argv[word]);
        }
        phases[phase].run();
        free(data);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    /* The nodes share their cores with the servers, so sleep stands for computation. */
    if (word + 1 < argc) {
        usleep(1000 * atoi(argv[word + 1]));
    }
    MPI_Finalize();
    return 0;
}
