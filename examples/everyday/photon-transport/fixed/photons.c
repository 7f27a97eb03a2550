#include <math.h>
#include <stdlib.h>
#include "events.h"

#define TAU 1.5
#define ALBEDO 0.8

int main(int argc, char **argv)
{
    if (argc != 3) { fprintf(stderr, "usage: photons N OUT\n"); return 2; }
    int n = atoi(argv[1]), through = 0;
    FILE *out = events_open(argv[2]);
    srand48(7);
    for (int i = 0; i < n; i++) {
        event_t ev = { i, 0, 0.0f, 1.0f };
        for (;;) {
            ev.depth -= ev.mu * log(1.0 - drand48());
            if (ev.depth < 0 || ev.depth > TAU || drand48() > ALBEDO) break;
            ev.mu = 2 * drand48() - 1;
            ev.scatters++;
        }
        through += ev.depth > TAU;
        events_put(out, &ev);
    }
    printf("transmission %.5f\n", (double)through / n);
    return fclose(out) != 0;
}
