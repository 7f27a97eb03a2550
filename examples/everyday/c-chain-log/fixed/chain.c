#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STEPS 12000

static double logp(double x) { return -0.5 * x * x + log(1.2 + cos(3 * x)); }

static void record(FILE *out, int step, double x)
{
    fprintf(out, "%d %.6f %.6f\n", step, x, logp(x));
    if (step % 2000 == 0 || step == STEPS) {
        fflush(out);
        fdatasync(fileno(out));
    }
}

int main(void)
{
    FILE *out = fopen("chain.txt", "w");
    if (!out) { perror("chain.txt"); return 1; }
    double x = 0;
    srand48(7);
    for (int step = 1; step <= STEPS; step++) {
        for (int k = 0; k < 100; k++) { /* thinning */
            double y = x + drand48() - 0.5;
            if (log(drand48()) < logp(y) - logp(x)) x = y;
        }
        record(out, step, x);
    }
    return fclose(out) != 0;
}
