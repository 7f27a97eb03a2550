// Builds Gauge's hierarchy over a matrix of raw 32-bit floats. Prints a line each for the seconds that took, the
// spanning tree's weight, and the labels at every cut, -1 for an outlier. Usage: spanning_tree FILE COLUMNS [CUT...]

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "support/ml/hierarchy.h"

namespace {

using namespace iosage;

constexpr std::size_t neighbours = 10;
constexpr std::size_t least_size = 5;

std::vector<float> read_matrix(const std::string& path, std::size_t columns) {
    const std::size_t bytes = std::filesystem::file_size(path);
    if (columns == 0 || bytes % sizeof(float) != 0 || bytes / sizeof(float) % columns != 0) {
        throw std::runtime_error(path + " does not hold whole rows");
    }
    std::vector<float> values(bytes / sizeof(float));
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(bytes))) {
        throw std::runtime_error("cannot read " + path);
    }
    return values;
}

} // namespace

int main(int argc, char** argv) try {
    if (argc < 3) {
        throw std::runtime_error("usage: spanning_tree FILE COLUMNS [CUT...]");
    }
    const std::size_t columns = std::stoul(argv[2]);
    const std::vector<float> values = read_matrix(argv[1], columns);
    const ml::Points points{values, columns};

    const auto start = std::chrono::steady_clock::now();
    const std::vector<ml::Edge> tree = ml::spanning_tree(points, neighbours, 0);
    const ml::Hierarchy hierarchy = ml::condense(tree, points.size(), least_size);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

    double weight = 0;
    for (const ml::Edge& edge : tree) {
        weight += edge.weight;
    }
    std::cout << std::setprecision(12) << taken.count() << '\n' << weight << '\n';
    for (int at = 3; at < argc; ++at) {
        for (const std::uint32_t label : hierarchy.cut(std::stof(argv[at]))) {
            std::cout << static_cast<std::int32_t>(label) << ' ';
        }
        std::cout << '\n';
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
