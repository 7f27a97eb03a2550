#include "HitWriter.h"
#include <iostream>
#include <random>

int main(int argc, char* argv[]) {
    const long n = argc > 1 ? std::stol(argv[1]) : 1000;
    std::mt19937 gen(99);
    std::geometric_distribution<int> depth(0.3);
    HitWriter hits("hits.tsv");
    std::ofstream log("run.log");
    for (long i = 0; i < n; ++i) {
        hits.write({i, int(gen() % 4096), depth(gen)});
        if (i % 100000 == 0)
            log << "event " << i << std::endl;
    }
    std::cout << n << " photons" << std::endl;
}
