#include "advise/advice_fixture.h"

#include <filesystem>

#include "base/input_file.h"
#include "support/program.h"

namespace iosage::testing {

JobFolder folder_of(const Files& files) {
    JobFolder folder;
    for (const auto& [path, text] : files) {
        folder.files.push_back({path, text, jobfiles::recognise_syntax(path, text)});
    }
    return folder;
}

JobReport advise(const Profile& profile, const Files& files, const std::string& site) {
    const JobFolder folder = folder_of(files);
    if (site.empty()) {
        return shipped().diagnose(profile, {.folder = &folder});
    }
    TempFolder place;
    return Diagnoser({.site = place.write("site.toml", site)}, DetectorKind::model)
        .diagnose(profile, {.folder = &folder});
}

std::vector<std::string> remedy_ids(const JobReport& report) {
    std::vector<std::string> ids;
    ids.reserve(report.advice.recommendations.size());
    for (const Recommendation& recommendation : report.advice.recommendations) {
        ids.push_back(recommendation.remedy);
    }
    return ids;
}

Recommendation remedy_in(const JobReport& report, const std::string& id) {
    for (const Recommendation& recommendation : report.advice.recommendations) {
        if (recommendation.remedy == id) {
            return recommendation;
        }
    }
    ADD_FAILURE() << id << " is not among: " << join(remedy_ids(report), ", ")
                  << "; findings: " << join(finding_ids(report.diagnosis), ", ");
    return {};
}

Files applied(Files files, const Recommendation& recommendation) {
    for (auto& [path, text] : files) {
        std::vector<jobfiles::TextEdit> bytes;
        for (const Edit& edit : recommendation.edits) {
            if (edit.file == path) {
                bytes.insert(bytes.end(), edit.bytes.begin(), edit.bytes.end());
            }
        }
        text = jobfiles::apply_edits(text, bytes);
    }
    return files;
}

Files patched(const Profile& profile, Files files, const Consent& consent) {
    const Patch patch = make_patch(advise(profile, files).advice.recommendations, folder_of(files), consent);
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
    return read_bytes(read_file(source_path("scenarios/" + name + "/job.darshan")));
}

std::string copy_scenario(const std::string& name, const TempFolder& folder) {
    std::filesystem::copy(source_path("scenarios/" + name + "/files"), folder.path(),
                          std::filesystem::copy_options::recursive);
    return source_path("scenarios/" + name + "/job.darshan");
}

} // namespace iosage::testing
