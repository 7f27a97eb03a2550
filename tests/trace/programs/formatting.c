// Spends a second and a half of CPU time on printing numbers, or with an argument on computing.
#include <stdio.h>
#include <time.h>

static double root(double square) {
    double guess = square;
    for (int step = 0; step < 2000; ++step) {
        guess = (guess + square / guess) / 2;
    }
    return guess;
}

int main(int count, char** words) {
    FILE* out = fopen("numbers.txt", "w");
    double sum = 0;
    for (int step = 1; clock() < CLOCKS_PER_SEC * 3 / 2; ++step) {
        for (int i = 0; i < 1000; ++i) {
            if (count > 1) {
                sum += root(step + i);
            } else {
                fprintf(out, "%.9e\n", 1e-200 * step / (i + 1)); // the line
            }
        }
    }
    fprintf(out, "%s %g\n", words[0], sum);
    return fclose(out);
}
