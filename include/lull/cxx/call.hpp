// Runs a callable as the C API's `lull_fn`, for a caller that outlives the call.
#ifndef LULL_CXX_CALL_HPP
#define LULL_CXX_CALL_HPP

#include "errors.hpp"

#include <cstring>
#include <cxxabi.h>
#include <functional>
#include <optional>
#include <type_traits>
#include <typeinfo>
#include <variant>

namespace lull {

/// What a callable gives. A reference is returned as a copy.
template <class F, class... Arguments>
using ResultOf = std::decay_t<std::invoke_result_t<F, Arguments...>>;

/// The same inside a tuple, variant or vector, where void becomes std::monostate.
template <class F>
using ValueOf = std::conditional_t<std::is_void_v<ResultOf<F>>, std::monostate, ResultOf<F>>;

namespace detail {

/// The mark lets a function pointer lead to another file's function that waits.
template <class F, class... Arguments>
LULL_ASYNC ResultOf<F, Arguments...> call_pointer(F function, Arguments &&...arguments) {
  return function(std::forward<Arguments>(arguments)...);
}

template <class F, class... Arguments>
ResultOf<F, Arguments...> call(F &&callable, Arguments &&...arguments) {
  if constexpr (std::is_pointer_v<std::decay_t<F>>)
    return detail::call_pointer(+callable, std::forward<Arguments>(arguments)...);
  else if constexpr (std::is_member_pointer_v<std::decay_t<F>>)
    return std::invoke(callable, std::forward<Arguments>(arguments)...);
  else
    return std::forward<F>(callable)(std::forward<Arguments>(arguments)...);
}

/// In a `catch (...)` at the base of a task: the exception, or null for the task's own
/// cancellation. A second handler would cost each resume a saved register, and `typeid` would need
/// RTTI.
[[gnu::cold, gnu::noinline]] inline std::exception_ptr caught_error() noexcept {
  std::exception_ptr error = std::current_exception();
  if (!error) // It is another language's.
    std::terminate();
  const char *type = __cxxabiv1::__cxa_current_exception_type()->name();
  return lull_cancelled() && std::strcmp(type, "N4lull9CancelledE") == 0 ? nullptr : error;
}

/// A borrowed callable and its outcome. An exception that is not taken is reported.
template <class F> class Call {
public:
  explicit Call(F &&callable) noexcept : callable_(__builtin_addressof(callable)) {}
  Call(Call &&) = default;
  ~Call() {
    if (error_) [[unlikely]]
      report(error_);
  }

  static void *entry(void *self) noexcept {
    auto *call = static_cast<Call *>(self);
    try {
      call->run();
    } catch (...) {
      call->fail();
    }
    return nullptr;
  }

  /// Runs the callable here, and lets its exception through.
  void run() {
    if constexpr (std::is_void_v<ResultOf<F>>) {
      detail::call(std::forward<F>(*callable_));
      value_.emplace();
    } else {
      value_.emplace(detail::call(std::forward<F>(*callable_)));
    }
  }

  /// Whether it returned or failed, as against being cancelled.
  bool has_outcome() const noexcept { return value_ || error_; }

  ValueOf<F> take_value() {
    if (error_) [[unlikely]]
      std::rethrow_exception(std::exchange(error_, nullptr));
    if (!value_) [[unlikely]]
      throw_cancelled();
    return std::move(*value_);
  }

  ResultOf<F> take() { return static_cast<ResultOf<F>>(take_value()); }

private:
  [[gnu::cold, gnu::noinline]] void fail() noexcept { error_ = caught_error(); }

  std::remove_reference_t<F> *callable_;
  std::optional<ValueOf<F>> value_;
  std::exception_ptr error_;
};

} // namespace detail
} // namespace lull

#endif
