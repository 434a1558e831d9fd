// Runs a callable as the C API's `lull_fn`, for a caller that outlives the call.
#ifndef LULL_CXX_CALL_HPP
#define LULL_CXX_CALL_HPP

#include "errors.hpp"

#include <functional>
#include <optional>
#include <type_traits>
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

/// Returns body(), or else fail(its exception). That is null for this task's own cancellation.
template <class Body, class Fail> LULL_THIN auto run_caught(Body body, Fail fail) noexcept {
  try {
    return body();
  } catch (const Cancelled &) {
    return fail(lull_cancelled() ? nullptr : std::current_exception());
  } catch (...) {
    return fail(std::current_exception());
  }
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
    run_caught([call] { call->run(); },
               [call](std::exception_ptr &&error) { call->error_ = std::move(error); });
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
  std::remove_reference_t<F> *callable_;
  std::optional<ValueOf<F>> value_;
  std::exception_ptr error_;
};

} // namespace detail
} // namespace lull

#endif
