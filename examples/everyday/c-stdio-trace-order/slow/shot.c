#include <math.h>
#include <stdio.h>

enum { RECEIVERS = 800, STEPS = 2000 };

/* The output holds one whole trace after another. */
static void record(FILE *f, int step, const float *u) {
  for (int r = 0; r < RECEIVERS; r++) {
    fseek(f, ((long)r * STEPS + step) * sizeof(float), SEEK_SET);
    fwrite(&u[r], sizeof(float), 1, f);
  }
}

int main(void) {
  float u[RECEIVERS];
  FILE *f = fopen("shot.bin", "wb");
  if (!f) return 1;
  for (int step = 0; step < STEPS; step++) {
    for (int r = 0; r < RECEIVERS; r++) u[r] = sinf(0.02f * step - 0.05f * r) / (1 + r);
    record(f, step, u);
  }
  return fclose(f) != 0;
}
