#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

/// A RapidCheck property as a test. Its body draws values with `*rc::gen::...` and checks with RC_ASSERT.
#define PROPERTY(suite, name)                                                                                          \
    void suite##name##Property();                                                                                      \
    TEST(suite, name) {                                                                                                \
        EXPECT_TRUE(rc::check(#name, suite##name##Property));                                                          \
    }                                                                                                                  \
    void suite##name##Property()
