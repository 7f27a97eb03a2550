/* coarse pulse-height spectrum from a list-mode file */
#include <stdio.h>
#include "event.h"

static FILE *open_run(const char *name) {
  FILE *f = fopen(name, "rb");
  if (f == NULL) return NULL;
  return f;
}

int main(int argc, char *argv[]) {
  long bins[16] = {0};
  struct event e;
  FILE *f;

  if (argc != 2 || !(f = open_run(argv[1]))) {
    fprintf(stderr, "usage: spectrum RUN.lst\n");
    return 1;
  }
  while (fread(&e, sizeof e, 1, f) == 1)
    bins[(e.adc >> 8) & 15]++;
  fclose(f);
  for (int b = 0; b < 16; b++) printf("%4d %ld\n", b << 8, bins[b]);
  return 0;
}
