// Cancellation, and how the C API's statuses become exceptions. Include <lull/lull.hpp>.
#ifndef LULL_CXX_ERRORS_HPP
#define LULL_CXX_ERRORS_HPP

#include "../lull.h"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <system_error>
#include <utility>

// A thin wrapper that was not inlined would add a frame to each suspension, and pin its object.
#define LULL_THIN __attribute__((always_inline)) inline

// A rare call that returns should cost the common path no saved registers. A dynamic linker's stub
// would clobber some, so these functions are hidden; so would the unwinder, so they never throw.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define LULL_RARE __attribute__((cold, noinline, preserve_most, visibility("hidden"))) inline
#else
#define LULL_RARE __attribute__((cold, noinline)) inline
#endif

namespace lull {

/// What a cancelled wait throws. It is no std::exception, so that a handler for errors does not
/// swallow it. The task stays cancelled if it is caught, and the next wait throws again.
struct Cancelled final {
  const char *what() const noexcept { return "the task was cancelled"; }
};

/// What a socket call throws when its limit comes first. Its code is std::errc::timed_out.
struct TimedOut : std::system_error {
  explicit TimedOut(const char *operation)
      : std::system_error(ETIMEDOUT, std::generic_category(), operation) {}
};

/// Whether the running task was cancelled, shielded or not.
inline bool cancelled() noexcept { return lull_cancelled(); }

/// While one lives, the task's waits ignore a cancel, which stays pending. Shields nest. Use one in
/// a `catch` block that must wait, and in a destructor that waits, since that may not throw.
class [[nodiscard]] Shield {
public:
  Shield() noexcept { lull_shield_begin(); }
  ~Shield() { lull_shield_end(); }
  Shield(const Shield &) = delete;
  Shield &operator=(const Shield &) = delete;
};

using UnhandledHandler = void (*)(const std::exception_ptr &) noexcept;

namespace detail {

inline void print_unhandled(const std::exception_ptr &error) noexcept {
  auto print = [](const char *text) {
    std::fprintf(stderr, "lull: unhandled exception in a task: %s\n", text);
  };
  try {
    std::rethrow_exception(error);
  } catch (const std::exception &known) {
    print(known.what());
  } catch (const Cancelled &) {
    print("lull::Cancelled, in a task that was not cancelled");
  } catch (...) {
    print("it is no std::exception");
  }
}

LULL_API inline std::atomic<UnhandledHandler> unhandled_handler{nullptr};

inline void *handle_unhandled(void *error) noexcept {
  if (UnhandledHandler handler = unhandled_handler.load())
    handler(*static_cast<std::exception_ptr *>(error));
  else
    print_unhandled(*static_cast<std::exception_ptr *>(error));
  return nullptr;
}

/// `what()` has the type of a task's entry, so a direct call would be an await point in every task.
[[gnu::cold, gnu::noinline]] inline void report(const std::exception_ptr &error) noexcept {
  lull_call_plain(handle_unhandled, const_cast<std::exception_ptr *>(&error));
}

} // namespace detail

/// Sets what happens, on any thread, to an exception that nobody can catch: that of a task which is
/// never joined, of a race's loser, or of a group's child after the first. The handler must not
/// wait. The default, null, prints a line to stderr and lets the program go on.
/// Returns the previous handler.
inline UnhandledHandler set_unhandled_handler(UnhandledHandler handler) noexcept {
  return detail::unhandled_handler.exchange(handler);
}

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_cancelled() { throw Cancelled(); }

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_status(int status, const char *operation) {
  if (status == -ECANCELED)
    throw_cancelled();
  if (status == -ETIMEDOUT)
    throw TimedOut(operation);
  throw std::system_error(-status, std::generic_category(), operation);
}

/// Throws if the result is a negative errno.
template <class Result> LULL_THIN Result check(Result result, const char *operation) {
  if (result < 0) [[unlikely]]
    throw_status(static_cast<int>(result), operation);
  return result;
}

/// The start of the Itanium ABI's __cxa_eh_globals, which the runtime keeps for each task.
struct ExceptionState {
  void *caught;
  unsigned uncaught;
};

// libc++abi exports it but declares it in no public header.
LULL_API ExceptionState *exception_state() noexcept __asm__("__cxa_get_globals");

// std::uncaught_exceptions() costs as much as a whole wait, so each thread remembers where its
// count is. Until it has looked, the count seems not to be zero.
inline constexpr unsigned count_not_found = 1;
[[gnu::tls_model("initial-exec")]] inline constinit thread_local const unsigned *uncaught_count =
    &count_not_found;

LULL_THIN bool may_be_unwinding() noexcept { return __builtin_expect(*uncaught_count != 0, 0); }

LULL_RARE bool is_unwinding() noexcept {
  uncaught_count = &exception_state()->uncaught;
  return *uncaught_count > 0;
}

template <void step()> LULL_RARE void if_unwinding() noexcept {
  if (is_unwinding())
    step();
}

/// Calls a waiting function of the C API, shielded if an exception is unwinding the task. It asks
/// twice so that the caller's frame need not keep the answer.
template <auto waiting_function, class... Arguments>
LULL_THIN auto call_waiting(Arguments... arguments) noexcept {
  if (may_be_unwinding())
    if_unwinding<lull_shield_begin>();
  auto result = waiting_function(arguments...);
  if (may_be_unwinding())
    if_unwinding<lull_shield_end>();
  return result;
}

/// The same for a function that only a cancel can fail.
template <auto waiting_function, class... Arguments> LULL_THIN void wait(Arguments... arguments) {
  if (call_waiting<waiting_function>(arguments...) != 0) [[unlikely]]
    throw_cancelled();
}

/// Owns a pointer of the C API, and is null once moved from.
template <class Object, auto release> class Handle {
public:
  Handle() = default;
  explicit Handle(Object *object) noexcept : object_(object) {}
  Handle(Handle &&other) noexcept : object_(other.take()) {}
  Handle &operator=(Handle &&other) noexcept {
    reset(other.take());
    return *this;
  }
  ~Handle() { reset(); }

  Object *get() const noexcept { return object_; }
  Object *take() noexcept { return std::exchange(object_, nullptr); }

  void reset(Object *object = nullptr) noexcept {
    if (Object *old = std::exchange(object_, object))
      release(old);
  }

  /// The pointer, for an operation that needs one.
  Object *need(int error, const char *operation) const {
    if (!object_) [[unlikely]]
      throw_status(-error, operation);
    return object_;
  }

private:
  Object *object_ = nullptr;
};

} // namespace detail
} // namespace lull

#endif
