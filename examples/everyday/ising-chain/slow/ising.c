#include <math.h>
#include <stdlib.h>
#include "series.h"

#define N 512

int main(int argc, char **argv)
{
    int sweeps = argc > 1 ? atoi(argv[1]) : 100, s[N];
    FILE *out = fopen("magnetisation.dat", "w");
    if (!out) { perror("magnetisation.dat"); return 1; }
    srand48(7);
    for (int i = 0; i < N; i++) s[i] = 1;
    for (int t = 0; t < sweeps; t++) {
        int m = 0;
        for (int i = 0; i < N; i++) {
            int de = 2 * s[i] * (s[(i + 1) % N] + s[(i + N - 1) % N]);
            if (drand48() < 1 / (1 + exp(0.8 * de))) s[i] = -s[i];
            m += s[i];
        }
        series_add(out, t, (double)m / N);
    }
    series_close(out);
    return 0;
}
