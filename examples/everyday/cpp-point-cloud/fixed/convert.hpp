#pragma once
#include <charconv>
#include <string>

template <class T> T from_string(const std::string &text) {
  T value{};
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}
