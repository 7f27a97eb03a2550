#include <fstream>
#include <iostream>

#include "convert.hpp"

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  std::ifstream scan(argv[1]);
  double sum[4] = {};
  long n = 0;
  for (std::string line; std::getline(scan, line); ++n) {
    size_t at = 0;
    for (double &s : sum) {
      size_t end = line.find(',', at);
      s += from_string<double>(line.substr(at, end - at));
      at = end + 1;
    }
  }
  for (double s : sum) std::cout << s / n << '\n';
}
