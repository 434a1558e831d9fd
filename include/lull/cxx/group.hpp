// Tasks that end before their scope does, and so may refer to its locals. Include <lull/lull.hpp>.
//
// A cancelled caller cancels its children and still waits for them.
#ifndef LULL_CXX_GROUP_HPP
#define LULL_CXX_GROUP_HPP

#include "task.hpp"

#include <iterator>
#include <tuple>
#include <vector>

namespace lull {

/// A set of tasks. The first child that throws cancels the others, and `wait` throws its exception.
/// Later exceptions go to the handler of set_unhandled_handler.
class TaskGroup {
public:
  TaskGroup() = default;
  TaskGroup(const TaskGroup &) = delete;
  TaskGroup &operator=(const TaskGroup &) = delete;

  /// Waits as `wait` does, and may throw. If an exception is leaving the group's scope, it cancels
  /// the children, waits for them and throws nothing.
  ~TaskGroup() noexcept(false) {
    if (std::uncaught_exceptions() <= exceptions_at_start_) {
      wait();
      return;
    }
    cancel();
    detail::call_waiting<lull_group_wait>(&group_);
    if (error_)
      detail::report(error_);
  }

  /// As lull::spawn, for a child whose value is discarded. Children may spawn into their own group.
  template <class F, class... Arguments> void spawn(F &&callable, Arguments &&...arguments) {
    lull_task *child = detail::spawn_packed(
        [this, bound = detail::bind(std::forward<F>(callable),
                                    std::forward<Arguments>(arguments)...)]() mutable {
          try {
            static_cast<void>(detail::call(std::move(bound)));
          } catch (...) {
            fail();
          }
        });
    lull_group_add(&group_, child);
    lull_task_drop(child);
  }

  /// Waits until no child is unfinished, whatever it throws. A child's exception is thrown once,
  /// and goes before the caller's own Cancelled.
  void wait() {
    int status = detail::call_waiting<lull_group_wait>(&group_);
    if (error_) [[unlikely]]
      std::rethrow_exception(std::exchange(error_, nullptr));
    detail::check(status, "wait");
  }

  /// Cancels every child, oldest first. The group stays cancelled, so later children never run.
  void cancel() noexcept { lull_group_cancel(&group_); }

  /// The number of children that have not finished.
  std::size_t size() const noexcept { return lull_group_size(&group_); }

private:
  [[gnu::cold, gnu::noinline]] void fail() noexcept {
    std::exception_ptr error = detail::caught_error();
    if (!error)
      return;
    if (error_)
      return detail::report(error);
    error_ = std::move(error);
    cancel();
  }

  lull_group group_{};
  std::exception_ptr error_;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

namespace detail {

template <class Variant, std::size_t index = 0, class Calls>
Variant take_winner(Calls &calls, std::size_t winner) {
  if constexpr (index + 1 < std::variant_size_v<Variant>)
    if (winner != index)
      return take_winner<Variant, index + 1>(calls, winner);
  return Variant(std::in_place_index<index>, std::get<index>(calls).take_value());
}

} // namespace detail

/// Waits for the callables, each run as a task, and returns their values in input order. The first
/// to throw cancels the others, and its exception is thrown once all have finished.
template <std::invocable... Fs> std::tuple<ValueOf<Fs>...> concurrent(Fs &&...callables) {
  return [](detail::Call<Fs>... calls) {
    TaskGroup group;
    (group.spawn([&calls] { calls.run(); }), ...);
    group.wait();
    return std::tuple<ValueOf<Fs>...>{calls.take_value()...};
  }(detail::Call<Fs>(std::forward<Fs>(callables))...);
}

/// The same for a container of callables, and gives a vector.
template <class Range, class F = decltype(*std::begin(std::declval<Range &>()))>
  requires std::is_lvalue_reference_v<F>
std::vector<ValueOf<F>> concurrent(Range &&callables) {
  std::vector<detail::Call<F>> calls(std::begin(callables), std::end(callables));
  TaskGroup group;
  for (detail::Call<F> &call : calls)
    group.spawn([&call] { call.run(); });
  group.wait();
  std::vector<ValueOf<F>> values;
  values.reserve(calls.size());
  for (detail::Call<F> &call : calls)
    values.push_back(call.take_value());
  return values;
}

/// Waits for the callables, each run as a task; the first to finish cancels the others. Once all
/// have finished, returns the winner's value at the winner's index, or throws its exception. A
/// loser that still returns has its value destroyed, so do not race two calls that each take
/// something.
template <std::invocable... Fs>
  requires(sizeof...(Fs) > 0)
std::variant<ValueOf<Fs>...> race(Fs &&...callables) {
  return [](detail::Call<Fs>... calls) {
    static constexpr lull_fn entries[] = {detail::Call<Fs>::entry...};
    void *const arguments[] = {&calls...};
    int winner = detail::call_waiting<lull_race>(sizeof...(Fs), entries, arguments, nullptr);
    auto all = std::tie(calls...);
    return detail::take_winner<std::variant<ValueOf<Fs>...>>(
        all, static_cast<std::size_t>(detail::check(winner, "race")));
  }(detail::Call<Fs>(std::forward<Fs>(callables))...);
}

/// Waits for the callable, run as a task, and cancels it once the duration has passed. Returns
/// nothing if that cancel ended it. Whatever it did return or throw is passed on, even if late, so
/// no value is lost. The result is a std::optional, or for a void callable a bool.
template <class Rep, class Period, std::invocable F>
auto timeout(std::chrono::duration<Rep, Period> duration, F &&callable) {
  using Result = std::conditional_t<std::is_void_v<ResultOf<F>>, bool, std::optional<ValueOf<F>>>;
  detail::Call<F> call(std::forward<F>(callable));
  int status = detail::call_waiting<lull_timeout>(detail::nanoseconds(duration),
                                                  detail::Call<F>::entry, &call, nullptr);
  if (status == -ETIMEDOUT && !call.has_outcome())
    return Result();
  if constexpr (std::is_void_v<ResultOf<F>>)
    return call.take(), true;
  else
    return Result(std::in_place, call.take());
}

} // namespace lull

#endif
