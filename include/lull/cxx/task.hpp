// Running, spawning and joining tasks. Include <lull/lull.hpp>.
#ifndef LULL_CXX_TASK_HPP
#define LULL_CXX_TASK_HPP

#include "call.hpp"
#include "wait.hpp"
#include "word.hpp"

namespace lull {
namespace detail {

// A task's word is its value or, once it is marked as failed, its boxed exception. A failed task
// with a null word was cancelled. Whoever comes last, the task or its handle, releases the word.

/// Carries the word out of the handler. In a local it would cost each resume a saved register.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local void *failure = nullptr;

[[gnu::cold, gnu::noinline]] inline void fail_task() noexcept {
  std::exception_ptr error = caught_error();
  if (error && lull_detached())
    report(std::exchange(error, nullptr));
  lull_mark_failed();
  failure = error ? Box<std::exception_ptr>::pack(std::move(error)) : nullptr;
}

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_failure(void *word) {
  if (!word)
    throw_cancelled();
  std::rethrow_exception(*Box<std::exception_ptr>(word));
}

template <class T> constexpr bool is_boxed = !fits_in_word<T>;
template <> inline constexpr bool is_boxed<void> = false;

/// Calls the callable that the word holds, and destroys it.
template <class F> LULL_THIN ResultOf<F> call_packed(void *word) {
  return detail::call(std::move(*Word<F>(word)));
}

template <class F> LULL_THIN void *run_packed(void *word) {
  using T = ResultOf<F>;
  if constexpr (std::is_void_v<T>) {
    call_packed<F>(word);
    return nullptr;
  } else if constexpr (is_boxed<T>) {
    Box<T> value(Box<T>::pack(call_packed<F>(word)));
    return lull_detached() ? nullptr : value.take();
  } else {
    return Unboxed<T>::pack(call_packed<F>(word));
  }
}

template <class F> void *task_entry(void *word) noexcept {
  try {
    return run_packed<F>(word);
  } catch (...) {
    fail_task();
  }
  return std::exchange(failure, nullptr);
}

template <class F> void drop_packed(void *word) noexcept { Box<F> unused(word); }

template <class F> lull_task *spawn_packed(F &&callable) {
  using Owned = std::decay_t<F>;
  void *word = Word<Owned>::pack(std::forward<F>(callable));
  if constexpr (is_boxed<Owned>)
    return lull_spawn_owned(task_entry<Owned>, word, drop_packed<Owned>);
  else
    return lull_spawn(task_entry<Owned>, word);
}

/// A callable that owns copies of the arguments.
template <class F, class... Arguments> decltype(auto) bind(F &&callable, Arguments &&...arguments) {
  if constexpr (sizeof...(Arguments) == 0)
    return std::forward<F>(callable);
  else
    return [callable = std::forward<F>(callable),
            ... arguments = std::forward<Arguments>(arguments)]() mutable {
      return detail::call(std::move(callable), std::move(arguments)...);
    };
}

template <class T> [[gnu::noinline]] void discard(lull_outcome outcome) noexcept {
  if (outcome.kind == LULL_FAILED && outcome.value)
    return report(*Box<std::exception_ptr>(outcome.value));
  if constexpr (is_boxed<T>)
    Box<T> unused(outcome.value);
}

template <class T> LULL_THIN void detach(lull_task *task) noexcept {
  if (lull_outcome outcome = lull_task_take(task); outcome.kind == LULL_UNFINISHED)
    lull_task_drop(task);
  else
    discard<T>(outcome);
}

template <class T> [[gnu::noinline]] void abandon(lull_task *task) noexcept {
  if (may_be_unwinding() && is_unwinding() && task != lull_current_task()) {
    lull_cancel(task);
    call_waiting<lull_join>(task, nullptr);
  }
  detach<T>(task);
}

} // namespace detail

/// The handle of a task whose value is a T. It can be moved, and is then empty.
///
/// Destroying or overwriting the handle detaches the task. But while an exception unwinds the
/// caller, the task is cancelled and awaited first, because it may refer to locals that are about
/// to go. So a destructor that starts a task to run on must call `detach`.
template <class T = void> class [[nodiscard("join the task, or detach it")]] Task {
public:
  /// An empty handle.
  Task() = default;

  /// Waits for the task, without suspending if it has finished, and empties the handle. Returns the
  /// task's value, or throws its exception: Cancelled if a cancel ended it or it never ran. If the
  /// joiner is cancelled, the handle is kept. Throws std::system_error if the handle is empty.
  LULL_THIN T join() {
    lull_outcome outcome;
    while ((outcome = lull_task_take(need())).kind == LULL_UNFINISHED)
      wait();
    task_.take();
    if (outcome.kind == LULL_FAILED) [[unlikely]]
      detail::throw_failure(outcome.value);
    if constexpr (!std::is_void_v<T>)
      return std::move(*detail::Word<T>(outcome.value));
  }

  /// Waits until the task has finished, and leaves its outcome for join. Any number of tasks may.
  LULL_THIN void wait() const { detail::wait<lull_join>(need(), nullptr); }

  /// Makes the task's current wait throw Cancelled, and each later one that would suspend. A task
  /// that has not had its first turn never runs. With an empty handle this does nothing.
  void cancel() const noexcept {
    if (joinable())
      lull_cancel(task_.get());
  }

  /// Empties the handle and lets the task run on. Its value is destroyed, and its exception goes to
  /// the handler of set_unhandled_handler.
  void detach() noexcept {
    if (joinable())
      detail::detach<T>(task_.take());
  }

  /// Whether the handle is not empty.
  bool joinable() const noexcept { return task_.get() != nullptr; }

  /// Satisfied when the task has finished. Keep the handle while it is in use.
  operator Wait() const { return lull_wait_task(need()); }

  /// For the C API. The handle stays this object's.
  lull_task *native() const noexcept { return task_.get(); }

private:
  template <class F, class... Arguments> friend auto spawn(F &&, Arguments &&...);

  explicit Task(lull_task *task) noexcept : task_(task) {
    if (!task)
      __builtin_unreachable();
  }
  lull_task *need() const { return task_.need(EINVAL, "the task's handle is empty"); }

  detail::Handle<lull_task, detail::abandon<T>> task_;
};

/// Queues callable(arguments...) as a new task and returns its Task; the caller continues. The task
/// owns copies of the callable and the arguments, as a std::thread does, and destroys them before
/// it finishes, also if it never runs.
template <class F, class... Arguments> auto spawn(F &&callable, Arguments &&...arguments) {
  return Task<ResultOf<std::decay_t<F>, std::decay_t<Arguments>...>>(detail::spawn_packed(
      detail::bind(std::forward<F>(callable), std::forward<Arguments>(arguments)...)));
}

/// Runs the callable as a task. Once every task of this thread has finished, returns its value or
/// throws its exception. It is fatal inside a task, and a `main` that waits is one.
template <class F> ResultOf<F> run(F &&callable) {
  detail::Call<F> call(std::forward<F>(callable));
  lull_run(detail::Call<F>::entry, &call);
  return call.take();
}

/// Waits until the next round. A cancelled task still gives way, and then throws.
LULL_THIN void yield() {
  if (lull_yield() != 0) [[unlikely]]
    if (!detail::is_unwinding())
      detail::throw_cancelled();
}

/// Waits while a pool thread runs the callable, and returns its value or throws its exception. A
/// cancel takes effect only while the call is queued, so the callable may refer to locals.
template <class F> ResultOf<F> spawn_blocking(F &&callable) {
  detail::Call<F> call(std::forward<F>(callable));
  detail::check(detail::call_waiting<lull_spawn_blocking>(detail::Call<F>::entry, &call, nullptr),
                "spawn_blocking");
  return call.take();
}

} // namespace lull

#endif
