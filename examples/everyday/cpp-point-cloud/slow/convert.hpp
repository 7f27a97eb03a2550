#pragma once
#include <sstream>
#include <string>

template <class T> T from_string(const std::string &text) {
  T value{};
  std::istringstream in(text);
  in >> value;
  return value;
}
