#pragma once

#include <string>

#include "app/diagnose/diagnoser.h"
#include "base/output_file.h"
#include "report/format.h"

namespace iosage {

/// Writes any number of diagnoses as one document. Rendering is apart from writing, so that it can run in parallel.
class DiagnosisStream {
public:
    DiagnosisStream(OutputFile& out, Format format, TextStyle style, bool is_plural, const std::vector<Card>& cards);

    [[nodiscard]] std::string render(const JobReport& report) const;
    void write(std::string_view rendered);
    void finish();

private:
    OutputFile& out_;
    Format format_;
    TextStyle style_;
    bool is_plural_;
    std::string opening_;
    bool is_empty_ = true;
};

} // namespace iosage
