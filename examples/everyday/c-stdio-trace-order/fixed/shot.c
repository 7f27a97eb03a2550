#include <math.h>
#include <stdio.h>

enum { RECEIVERS = 800, STEPS = 2000 };
static float traces[RECEIVERS][STEPS];

/* The output holds one whole trace after another. */
static void record(int step, const float *u) {
  for (int r = 0; r < RECEIVERS; r++) {
    traces[r][step] = u[r];
  }
}

int main(void) {
  float u[RECEIVERS];
  FILE *f = fopen("shot.bin", "wb");
  if (!f) return 1;
  for (int step = 0; step < STEPS; step++) {
    for (int r = 0; r < RECEIVERS; r++) u[r] = sinf(0.02f * step - 0.05f * r) / (1 + r);
    record(step, u);
  }
  fwrite(traces, sizeof traces, 1, f);
  return fclose(f) != 0;
}
