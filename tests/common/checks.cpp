#include "common/checks.h"

#include <cstdlib>

#include "formats/source.h"

namespace iosage::testing {
namespace {

/// Seeds the property tests, unless the caller has chosen a seed.
const int seeded = ::setenv("RC_PARAMS", "seed=1 max_success=100", 0);

} // namespace

Error error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error;
    }
    ADD_FAILURE() << "no Error was thrown";
    return {ErrorKind::invalid, "", "", ""};
}

Profile read_bytes(const std::string& bytes, const std::string& name) {
    return formats::Source(InputFile::from_bytes(name, bytes)).read_profile(ModuleSet::all());
}

const diagnose::Diagnoser& shipped() {
    static const diagnose::Diagnoser diagnoser({}, advise::DetectorKind::model);
    return diagnoser;
}

std::vector<std::string> detected(const detect::Diagnosis& diagnosis) {
    std::vector<std::string> names;
    for (const detect::PatternVerdict& pattern : diagnosis.patterns) {
        if (pattern.detected) {
            names.push_back(pattern.name);
        }
    }
    return names;
}

std::vector<std::string> detected(const Profile& profile) {
    return detected(shipped().diagnose(profile).diagnosis);
}

std::vector<std::string> finding_ids(const detect::Diagnosis& diagnosis) {
    std::vector<std::string> ids;
    ids.reserve(diagnosis.findings.size());
    for (const detect::Finding& finding : diagnosis.findings) {
        ids.push_back(finding.id);
    }
    return ids;
}

std::string replace_all(std::string text, const std::string& from, const std::string& to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

} // namespace iosage::testing
