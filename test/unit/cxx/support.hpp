// Each test runs on the virtual clock, and must leave no object, pooled byte or report behind.
#pragma once

#include <lull/lull.hpp>

#include <gtest/gtest.h>

#include <memory>
#include <stdexcept>
#include <string>

using namespace std::chrono_literals;

/// Move-only, and counted.
struct Item {
  explicit Item(int number) : value(std::make_unique<int>(number)) { ++alive; }
  Item(Item &&other) noexcept : value(std::move(other.value)) { ++alive; }
  Item &operator=(Item &&) = default;
  ~Item() { --alive; }

  std::unique_ptr<int> value;
  static inline std::atomic<int> alive;
};

/// Calls the function when its scope ends.
template <class F> struct AtExit {
  ~AtExit() { function(); }
  F function;
};

[[noreturn]] inline void fail(const char *text) { throw std::runtime_error(text); }

inline void wait_forever() { lull::Future<>().wait(); }

/// The text of what the callable throws, "cancelled", or "returned".
template <class F> std::string outcome(F callable) {
  try {
    static_cast<void>(callable());
    return "returned";
  } catch (const lull::Cancelled &) {
    return "cancelled";
  } catch (const std::system_error &error) {
    return error.code().message();
  } catch (const std::exception &error) {
    return error.what();
  }
}

inline std::string joined(auto &task) {
  return outcome([&] { return task.join(); });
}

inline std::string message(int error) { return std::generic_category().message(error); }

class CxxTest : public testing::Test {
protected:
  /// The unhandled exceptions since the last call, each with a semicolon.
  static std::string take_reports() { return std::exchange(reports, ""); }

  /// The caller may have pinned locals of its own, so the pools are read on both sides.
  static void run_in_task(void body()) {
    size_t before = lull_read_counters().frame_bytes;
    lull::run(body);
    size_t after = lull_read_counters().frame_bytes;
    EXPECT_EQ(after, before);
  }

  void SetUp() override {
    lull_set_virtual_clock(true);
    lull::set_unhandled_handler([](const std::exception_ptr &error) noexcept {
      reports += outcome([&] { std::rethrow_exception(error); }) + ";";
    });
  }

  void TearDown() override {
    lull_set_virtual_clock(false);
    EXPECT_EQ(take_reports(), "");
    EXPECT_EQ(Item::alive.exchange(0), 0);
    EXPECT_EQ(lull_read_counters().live_tasks, 0U);
  }

private:
  static inline std::string reports;
};

/// A test whose body is a task.
#define TASK_TEST(suite, name)                                                                     \
  struct suite##name : suite {                                                                     \
    static void body();                                                                            \
  };                                                                                               \
  TEST_F(suite, name) { run_in_task(suite##name::body); }                                          \
  void suite##name::body()
