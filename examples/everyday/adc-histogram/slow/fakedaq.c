#include <stdio.h>
#include <stdlib.h>
#include "event.h"

int main(void) {
  for (uint32_t i = 0; i < 1300000; i++) {
    struct event e = { 17 * i, i % 4, rand() % 2048 + rand() % 2048 };
    fwrite(&e, sizeof e, 1, stdout);
  }
  return 0;
}
