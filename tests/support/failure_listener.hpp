#pragma once

// Include this once in a program, in the file of its `main`. It brings in Catch's runner, and sets
// `hasFailed` as soon as an assertion fails, since a skip may end the program before Catch can sum up.

#include "support/skip.hpp"

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

struct FailureListener : Catch::EventListenerBase {
    using EventListenerBase::EventListenerBase;

    void assertionEnded(const Catch::AssertionStats& stats) override {
        if (!stats.assertionResult.isOk()) {
            gpuconv::test::hasFailed = true;
        }
    }
};
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>

struct FailureListener : Catch::TestEventListenerBase {
    using TestEventListenerBase::TestEventListenerBase;

    bool assertionEnded(const Catch::AssertionStats& stats) override {
        if (!stats.assertionResult.isOk()) {
            gpuconv::test::hasFailed = true;
        }
        return true;
    }
};
#endif

CATCH_REGISTER_LISTENER(FailureListener)
