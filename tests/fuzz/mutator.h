#pragma once

#include <functional>
#include <random>
#include <string>

#include "fuzz/targets.h"

namespace iosage::fuzz {

/// Changes an input where blind changes seldom reach: inside compressed data and frames, and in whole numbers.
class Mutator {
public:
    /// `change_bytes` makes the blind changes.
    Mutator(unsigned seed, std::function<void(std::string&)> change_bytes)
        : random_(seed), change_bytes_(std::move(change_bytes)) {}

    std::string mutate(std::string input, Shape shape);

private:
    std::size_t below(std::size_t limit) { return limit == 0 ? 0 : random_() % limit; }

    void change_text(std::string& text);
    void change_number(std::string& text);
    void change_line(std::string& text);
    void change_words(std::string& bytes);
    void change_region(std::string& log);
    void change_frame(std::string& trace);
    void change_block(std::string& file);

    std::mt19937 random_;
    std::function<void(std::string&)> change_bytes_;
};

} // namespace iosage::fuzz
