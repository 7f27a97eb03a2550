/* Writes or reads a matrix with collective calls, of which each rank owns a band of columns:
   columns read | columns write [ROWS_PER_CALL] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { rows = 256, width = 1024 };
static double band[rows][width];

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Datatype view;
    MPI_Type_create_subarray(2, (int[]){rows, width * ranks}, (int[]){rows, width}, (int[]){0, width * rank},
                             MPI_ORDER_C, MPI_DOUBLE, &view);
    MPI_Type_commit(&view);

    const int writes = strcmp(argv[1], "write") == 0;
    MPI_File file;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, "matrix.dat", writes ? MPI_MODE_CREATE | MPI_MODE_WRONLY : MPI_MODE_RDONLY,
                  MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 0, MPI_DOUBLE, view, "native", MPI_INFO_NULL);
    if (writes) {
        for (int row = 0; row < rows; ++row) {
            for (int column = 0; column < width; ++column) {
                band[row][column] = (row * ranks + rank) * width + column;
            }
        }
        const int rows_per_call = argc > 2 ? atoi(argv[2]) : rows;
        for (int row = 0; row < rows; row += rows_per_call) {
            MPI_File_write_all(file, band[row], rows_per_call * width, MPI_DOUBLE, MPI_STATUS_IGNORE);
        }
    } else {
        MPI_File_read_all(file, band, rows * width, MPI_DOUBLE, MPI_STATUS_IGNORE);
        double sum = 0, total = 0;
        for (int row = 0; row < rows; ++row) {
            for (int column = 0; column < width; ++column) {
                sum += band[row][column] * ((row + 3 * column + 7 * rank) % 11);
            }
        }
        MPI_Reduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
        if (rank == 0) {
            printf("weighted sum %.0f\n", total);
        }
    }
    MPI_File_close(&file);
    MPI_Finalize();
}
