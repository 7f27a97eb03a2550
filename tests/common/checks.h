#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "common/files.h"
#include "diagnose/diagnoser.h"

namespace iosage::testing {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;

/// The Error that `action` throws; fails the test if it throws none.
Error error_of(const std::function<void()>& action);

Profile read_bytes(const std::string& bytes, const std::string& name = "test.darshan");

/// With the shipped model and the default gate.
const diagnose::Diagnoser& shipped();
std::vector<std::string> detected(const detect::Diagnosis& diagnosis);
std::vector<std::string> detected(const Profile& profile);
std::vector<std::string> finding_ids(const detect::Diagnosis& diagnosis);

std::string replace_all(std::string text, const std::string& from, const std::string& to);

} // namespace iosage::testing
