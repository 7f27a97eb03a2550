#pragma once

#include <string>

#include "base/output_file.h"
#include "diagnose/diagnoser.h"
#include "render/format.h"

namespace iosage::diagnose {

/// Writes any number of diagnoses as one document. Rendering is apart from writing, so that it can run in parallel.
class DiagnosisStream {
public:
    DiagnosisStream(OutputFile& out, render::Format format, render::TextStyle style, bool is_plural,
                    const std::vector<detect::Card>& cards);

    [[nodiscard]] std::string render(const JobReport& report) const;
    void write(std::string_view rendered);
    void finish();

private:
    OutputFile& out_;
    render::Format format_;
    render::TextStyle style_;
    bool is_plural_;
    std::string opening_;
    bool is_empty_ = true;
};

} // namespace iosage::diagnose
