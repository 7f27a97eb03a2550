#include <algorithm>
#include <fstream>
#include <iostream>
#include <numeric>
#include <vector>
#include "point.hpp"

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    std::ifstream in(argv[1]);
    std::vector<double> top(101 * 101);  // 10 m cells
    for (std::string line; std::getline(in, line);) {
        Point p = Point::parse(line);
        double &cell = top[int(p.y / 10) * 101 + int(p.x / 10)];
        cell = std::max(cell, p.z);
    }
    std::cout << "mean canopy height " << std::accumulate(top.begin(), top.end(), 0.0) / top.size() << '\n';
}
