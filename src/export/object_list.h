#pragma once

#include "base/output_file.h"
#include "base/units.h"
#include "export/record_json.h"

namespace iosage::exporting {

/// An array with an object on each line, or those lines alone.
class ObjectList {
public:
    ObjectList(OutputFile& out, bool is_array) : out_(out), is_array_(is_array) { text_ << (is_array ? "[" : ""); }

    template <class Item> void add(RecordJson& json, const Item& item) {
        if (is_array_) {
            text_ << (count == 0 ? "\n" : ",\n");
        }
        json.write(text_, item);
        if (!is_array_) {
            text_ << "\n";
        }
        ++count;
        if (text_.view().size() > 256 * KiB) {
            out_.write(text_.view());
            text_.clear();
        }
    }
    void finish() { out_.write((text_ << (is_array_ ? "\n]\n" : "")).view()); }

    std::uint64_t count = 0;

private:
    OutputFile& out_;
    bool is_array_;
    JsonText text_;
};

} // namespace iosage::exporting
