#include <math.h>
#include <stdio.h>
#include <string.h>

#define BLOCK 262144
#define TAPS 64
static float x[TAPS + BLOCK], y[BLOCK], w[TAPS];

int main(void)
{
    FILE *in = fopen("trace.f32", "rb"), *out = fopen("smooth.f32", "wb");
    if (!in || !out) { perror("open"); return 1; }
    for (int k = 0; k < TAPS; k++) w[k] = (1 - cos(2 * M_PI * k / TAPS)) / TAPS;
    for (size_t n; (n = fread(x + TAPS, sizeof *x, BLOCK, in)) > 0;) {
        for (size_t i = 0; i < n; i++) {
            double s = 0;
            for (int k = 0; k < TAPS; k++) s += w[k] * x[i + k + 1];
            y[i] = s;
        }
        if (fwrite(y, sizeof *y, n, out) != n) return 1;
        memmove(x, x + n, TAPS * sizeof *x);
    }
    fclose(in);
    return fclose(out) != 0;
}
