// Bounded first-in, first-out queues of any movable type. Include <lull/lull.hpp>.
#ifndef LULL_CXX_CHANNEL_HPP
#define LULL_CXX_CHANNEL_HPP

#include "word.hpp"

#include <iterator>
#include <optional>

namespace lull {
namespace detail {

struct LocalQueue {
  static constexpr bool crosses_threads = false;
  using Native = lull_channel;
  static constexpr auto make = lull_channel_new;
  static constexpr auto send = lull_channel_send;
  static constexpr auto recv = lull_channel_recv;
  static constexpr auto try_send = lull_channel_try_send;
  static constexpr auto try_recv = lull_channel_try_recv;
  static constexpr auto close = lull_channel_close;
  static constexpr auto closed = lull_channel_closed;
  static constexpr auto release = lull_channel_free;
};

struct SharedQueue {
  static constexpr bool crosses_threads = true;
  using Native = lull_shared_channel;
  static constexpr auto make = lull_shared_channel_new;
  static constexpr auto send = lull_shared_channel_send;
  static constexpr auto recv = lull_shared_channel_recv;
  static constexpr auto try_send = lull_shared_channel_try_send;
  static constexpr auto try_recv = lull_shared_channel_try_recv;
  static constexpr auto close = lull_shared_channel_close;
  static constexpr auto closed = lull_shared_channel_closed;
  static constexpr auto release = lull_shared_channel_free;
};

} // namespace detail

/// Use it as Channel<T> or SharedChannel<T>. A trivially copyable item is copied through the queue;
/// any other travels in a box.
template <class T, class Queue> class BasicChannel {
public:
  /// With capacity 0 a send waits for a receive.
  explicit BasicChannel(std::size_t capacity) : queue_(Queue::make(sizeof(Slot), capacity)) {}
  BasicChannel(const BasicChannel &) = delete;
  BasicChannel &operator=(const BasicChannel &) = delete;

  /// Destroys the items that are left. It is fatal while a task waits on the channel.
  ~BasicChannel() {
    if constexpr (is_boxed)
      while (try_recv())
        continue;
    Queue::release(queue_);
  }

  /// Waits for room and puts the item in. False once the channel is closed. An item that was not
  /// sent, for any reason, is moved back if T can be assigned.
  LULL_THIN bool send(T &&item) { return put<true>(std::move(item)); }
  LULL_THIN bool send(const T &item) { return put<true>(item); }

  /// Waits for the oldest item. Empty once the channel is closed and drained.
  [[nodiscard]] LULL_THIN std::optional<T> recv() { return get<true>(); }

  /// The same, but these also fail where they would have waited.
  [[nodiscard]] bool try_send(T &&item) { return put<false>(std::move(item)); }
  [[nodiscard]] bool try_send(const T &item) { return put<false>(item); }
  [[nodiscard]] std::optional<T> try_recv() { return get<false>(); }

  /// Fails waiting and later sends. Items already queued can still be received.
  void close() noexcept { Queue::close(queue_); }

  /// Whether `close` was called, even if items are left.
  bool closed() const noexcept { return Queue::closed(queue_); }

  class Iterator {
  public:
    using value_type = T;
    using difference_type = std::ptrdiff_t;

    LULL_THIN explicit Iterator(BasicChannel &channel)
        : channel_(&channel), item_(channel.recv()) {}
    T &operator*() const noexcept { return *item_; }
    bool operator==(std::default_sentinel_t) const noexcept { return !item_; }
    void operator++(int) { ++*this; }
    LULL_THIN Iterator &operator++() {
      item_.reset();
      if (std::optional<T> next = channel_->recv())
        item_.emplace(std::move(*next));
      return *this;
    }

  private:
    BasicChannel *channel_;
    mutable std::optional<T> item_;
  };

  /// `for (T &item : channel)` receives until the channel is closed and drained.
  LULL_THIN Iterator begin() { return Iterator(*this); }
  std::default_sentinel_t end() const noexcept { return {}; }

private:
  static constexpr bool is_boxed = !std::is_trivially_copyable_v<T>;
  using Box = detail::Box<T, Queue::crosses_threads>;
  using Slot = std::conditional_t<is_boxed, void *, T>;

  template <auto waiting, auto trying, bool may_wait> LULL_THIN int transfer(auto *slot) noexcept {
    if constexpr (may_wait)
      return detail::call_waiting<waiting>(queue_, slot);
    else
      return trying(queue_, slot);
  }

  LULL_THIN static bool succeeded(int status) {
    if (status == 0) [[likely]]
      return true;
    if (status == -ECANCELED)
      detail::throw_cancelled();
    return false;
  }

  template <bool may_wait, class From> LULL_THIN bool put(From &&item) {
    if constexpr (is_boxed) {
      void *word = Box::pack(std::forward<From>(item));
      int status = transfer<Queue::send, Queue::try_send, may_wait>(&word);
      if (status != 0) [[unlikely]] {
        Box unsent(word);
        if constexpr (std::is_assignable_v<From &, T>)
          item = std::move(*unsent); // NOLINT(bugprone-use-after-move)
      }
      return succeeded(status);
    } else {
      // The item is read when room appears, and the caller's may have changed by then.
      T copy(std::forward<From>(item));
      return succeeded(transfer<Queue::send, Queue::try_send, may_wait>(__builtin_addressof(copy)));
    }
  }

  template <bool may_wait> LULL_THIN std::optional<T> get() {
    detail::Bytes<Slot> slot;
    if (!succeeded(transfer<Queue::recv, Queue::try_recv, may_wait>(&slot)))
      return std::nullopt;
    if constexpr (is_boxed)
      return std::optional<T>(std::in_place, std::move(*Box(slot.value)));
    else
      return std::optional<T>(std::in_place, std::move(slot.value));
  }

  typename Queue::Native *queue_;
};

/// A channel between the tasks of one loop.
template <class T> using Channel = BasicChannel<T, detail::LocalQueue>;

/// A channel that any thread may use; one without tasks blocks. Destroy it only after every other
/// call on it has returned.
template <class T> using SharedChannel = BasicChannel<T, detail::SharedQueue>;

} // namespace lull

#endif
