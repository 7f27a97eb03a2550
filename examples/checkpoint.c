/* Saves its state one record at a time. To see IOSage name the line:
 *     cc -g examples/checkpoint.c -o checkpoint && iosage run -- ./checkpoint */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { PARTICLES = 200000 };
static double state[PARTICLES][16];

static int save(const char* path) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    for (int particle = 0; particle < PARTICLES; ++particle) {
        if (write(file, state[particle], sizeof state[particle]) < 0) {
            return -1;
        }
    }
    return close(file);
}

int main(void) {
    if (save("checkpoint.dat") != 0) {
        perror("checkpoint.dat");
        return 1;
    }
    return 0;
}
