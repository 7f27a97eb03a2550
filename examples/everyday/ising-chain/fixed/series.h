#include <stdio.h>

void series_add(FILE* fp, int sweep, double m);
void series_close(FILE* fp);
