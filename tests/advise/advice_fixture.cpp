#include "advise/advice_fixture.h"

#include <filesystem>

#include "base/input_file.h"
#include "common/program.h"

namespace iosage::testing {

advise::JobFolder folder_of(const Files& files) {
    advise::JobFolder folder;
    for (const auto& [path, text] : files) {
        folder.files.push_back({path, text, jobfiles::recognise_syntax(path, text)});
    }
    return folder;
}

diagnose::JobReport advise(const Profile& profile, const Files& files, const std::string& site) {
    const advise::JobFolder folder = folder_of(files);
    if (site.empty()) {
        return shipped().diagnose(profile, {.folder = &folder});
    }
    TempFolder place;
    return diagnose::Diagnoser({.site = place.write("site.toml", site)}, advise::DetectorKind::model)
        .diagnose(profile, {.folder = &folder});
}

std::vector<std::string> remedy_ids(const diagnose::JobReport& report) {
    std::vector<std::string> ids;
    ids.reserve(report.advice.recommendations.size());
    for (const advise::Recommendation& recommendation : report.advice.recommendations) {
        ids.push_back(recommendation.remedy);
    }
    return ids;
}

advise::Recommendation remedy_in(const diagnose::JobReport& report, const std::string& id) {
    for (const advise::Recommendation& recommendation : report.advice.recommendations) {
        if (recommendation.remedy == id) {
            return recommendation;
        }
    }
    ADD_FAILURE() << id << " is not among: " << join(remedy_ids(report), ", ")
                  << "; findings: " << join(finding_ids(report.diagnosis), ", ");
    return {};
}

Files applied(Files files, const advise::Recommendation& recommendation) {
    for (auto& [path, text] : files) {
        std::vector<jobfiles::TextEdit> bytes;
        for (const advise::Edit& edit : recommendation.edits) {
            if (edit.file == path) {
                bytes.insert(bytes.end(), edit.bytes.begin(), edit.bytes.end());
            }
        }
        text = jobfiles::apply_edits(text, bytes);
    }
    return files;
}

Files patched(const Profile& profile, Files files, const advise::Consent& consent) {
    const advise::Patch patch =
        advise::make_patch(advise(profile, files).advice.recommendations, folder_of(files), consent);
    TempFolder folder;
    for (const auto& [path, text] : files) {
        folder.write(path, text);
    }
    EXPECT_EQ(run_command({"patch", "-p1", "--binary"}, {.input = patch.text, .folder = folder.path()}).status, 0);
    for (auto& [path, text] : files) {
        text = read_file(folder / path);
    }
    return files;
}

Profile scenario_profile(const std::string& name) {
    return read_bytes(read_file(source_path("examples/scenarios/" + name + "/job.darshan")));
}

std::string copy_scenario(const std::string& name, const TempFolder& folder) {
    std::filesystem::copy(source_path("examples/scenarios/" + name + "/files"), folder.path(),
                          std::filesystem::copy_options::recursive);
    return source_path("examples/scenarios/" + name + "/job.darshan");
}

} // namespace iosage::testing
