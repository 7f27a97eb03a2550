#include <fcntl.h>
#include <unistd.h>

static char grid[1 << 20];

static inline int save_cell(int fd, int cell) {
    return write(fd, grid + cell % 1000 * 64, 64) == 64; // The costly line.
}

int main(void) {
    const int mesh = open("mesh.dat", O_WRONLY | O_CREAT, 0644);
    int saved = write(mesh, grid, sizeof grid) > 0;
    const int fd = open("checkpoint.dat", O_WRONLY | O_CREAT, 0644);
    for (int cell = 0; cell < 200000; ++cell) {
        saved = saved && save_cell(fd, cell);
    }
    return !saved;
}
