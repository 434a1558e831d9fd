// The runtime's data: frames, tasks and the one structure per thread.
//
// A process may hold two copies of the runtime's code, one linked into the program and one shared.
// They cooperate because all state hangs from `lull_thread_v1` or `lull_process_v1`, so no file
// keeps mutable state of its own or compares the addresses of its functions and constants.
#pragma once

#include <lull/abi.h>
#include <lull/lull.h>

#include <errno.h>
#include <stddef.h>
#include <stdint.h>

/// Marks a definition that lowered code calls.
#define LULL_ABI_EXPORT extern "C" LULL_API

#ifdef __x86_64__
// So that a caller saves no register on its ready path for the sake of this call.
#define LULL_RARELY_CALLED [[clang::preserve_most]]
#else
#define LULL_RARELY_CALLED
#endif

namespace lull::rt {

struct Frame;
struct Pin;
struct Chunk;
struct LoneBlock;
struct Boundary;
struct Stacks;
struct Events;
struct Pool;
struct Signals;
struct Trace;

using Task = ::lull_task;

/// The descriptor that the pass emits beside each lowered function.
struct Function {
  void (*resume)(Frame *frame, uint64_t result);
  void *body;
  uint32_t frame_size;
  uint32_t state_count;
  uint32_t handler_count;
  /// Longer than declared; abi.h gives its form.
  char text[4];
};

/// A suspended activation. Its saved values follow the header.
struct Frame {
  const Function *function;
  Frame *parent;
};

/// What a waiter waits on, or why a task does not wait.
enum class Wait : uint16_t {
  yield = abi::task::yielding,
  /// Ready or running.
  decided,
  unstarted,
  finished,
  /// A task block on the free list.
  unused,
  // A waiter of any later kind is suspended.
  future,
  task,
  group,
  park,
  mutex,
  semaphore,
  channel_send,
  channel_recv,
  timer,
  descriptor,
  blocking_call,
  any,
  count
};

/// A node of a wait list or of the ready queue: a task, or a Branch.
struct Waiter {
  enum Flag : uint8_t {
    branch = 1,
    cancelled = 2,
    /// The handle is gone.
    dropped = 4,
    /// The task's pins hold a Boundary.
    has_boundary = 8,
    /// The task's first frame holds its C++ exception state.
    holds_exceptions = 16,
    /// The branch is a Name.
    task_name = 32,
    /// The task never ran, or called `lull_mark_failed`.
    failed = 64,
  };

  Waiter *next;
  union {
    Waiter *previous;
    /// Before the first turn.
    lull_fn entry;
    /// In the one turn of a task that was cancelled before it.
    void (*due_drop)(void *);
  };
  int16_t status;
  Wait wait;
  int8_t refusal;
  uint8_t flags;
  uint16_t shields;
  /// Belongs to the current wait. Before the first turn it is the argument, at the end the result.
  union {
    void *pointer;
    int64_t number;
  } payload;
};

/// A waiter that is no task: one wait of a `lull_await_any`, or a group's watch on a child.
struct Branch : Waiter {
  /// Called in place of queueing it. It runs no program code.
  void (*decide)(Branch *self, int status);
};

/// Waiters, oldest first, behind one word. Zero is empty. wait.h has the operations.
struct WaitList {
  Waiter *first;
};

} // namespace lull::rt

struct lull_task : lull::rt::Waiter {
  union {
    /// The innermost frame while suspended; while running, the frame that the loop resumed.
    lull::rt::Frame *frame;
    /// Before the first turn.
    void (*drop)(void *);
  };
  lull::rt::Pin *pins;
  lull::rt::WaitList joiners;
};

namespace lull::rt {

constexpr unsigned small_classes = abi::largest_small_block / abi::grain;
/// Four classes for each doubling, from the small blocks up to 16 KiB.
constexpr unsigned medium_classes = 20;
constexpr unsigned task_class = small_classes + medium_classes;

struct FreeBlock {
  FreeBlock *next;
};

/// Something to undo when the thread ends. See `at_thread_exit`.
struct Cleanup {
  Cleanup *next;
  void (*run)(Cleanup *self);
};

struct Thread {
  /// Why the loop must look up between rounds.
  enum Attention : uint8_t { stopping = 1, has_events = 2, tracing = 4 };

  // Lowered code knows these.
  uint64_t result;
  Frame **link;
  const void *callee;
  /// The running task; `outside` when none is; null before `start_thread`.
  Task *task;
  Waiter **ready_tail;
  Frame *resuming;
  const char *blocker;
  uintptr_t missed_entry;
  FreeBlock *free[task_class + 1];

  // The loop. Its whole state is here, so it can carry on from any stack.
  Waiter *round;
  Waiter *ready;
  uint8_t attention;
  /// On targets without tail calls: `task->frame` is due to be resumed with `result`.
  bool handing_over;
  uint64_t tasks_spawned;
  uint64_t tasks_finished;
  uint64_t rounds;
  /// `ticks_per_turn` for each turn, and one for each operation in this turn that counted against
  /// its budget. So one store begins a turn.
  uint64_t ticks;
  /// The rest of a round that a wait outside any task interrupted.
  Waiter *interrupted_round;
  /// Stands for the code that runs outside any task.
  Task outside;

  // Set by the layers above, which the loop does not name.
  /// Queues the tasks whose timers, descriptors or other threads are ready. It is called between
  /// rounds while `has_events` is set, and with `may_sleep` whenever nothing is ready; then it
  /// returns false if nothing can ever wake a task.
  bool (*gather)(bool may_sleep);
  Events *events;
  /// Called while `tracing` is set, once the next round's tasks are all queued.
  void (*before_round)();
  Trace *trace;
  /// For a kind of wait that needs more than unlinking: takes the waiter out, or returns false if
  /// the wait can no longer be refused.
  bool (*withdraw[size_t(Wait::count)])(Waiter *waiter);

  // Memory.
  Chunk *chunks;
  size_t chunk_count;
  /// The count at which free blocks are next gathered into whole chunks.
  size_t sweep_at;
  size_t tasks_at_last_growth;
  LoneBlock *lone_blocks;
  /// Lone blocks to hand out before looking for those that other threads have given back.
  size_t lones_until_reaping;
  size_t large_bytes;
  /// Blocks from `lull_allocate`, which may outlive every task.
  size_t lent_blocks;
  void *result_buffer;
  size_t result_buffer_size;

  /// The innermost boundary, if it belongs to the running task.
  Boundary *boundary;
  /// The exception that the frame being resumed must raise.
  void *exception;
  Stacks *stacks;
  Cleanup *cleanups;
  /// Called first when the thread ends, while other threads may still use its tasks' memory.
  void (*before_end)();

  static constexpr unsigned ticks_per_turn = 256;

  uint64_t turns() const { return ticks / ticks_per_turn; }
  size_t live_tasks() const { return size_t(tasks_spawned - tasks_finished); }
};

/// The unwinder's and the C++ runtime's functions, or null in a program that has neither.
struct Unwinder {
  void *personality;
  void *rethrow;
  void *exception_state;
};

struct Process {
  /// Null functions mean malloc and free.
  lull_allocator allocator;
  bool allocator_was_used;
  lull_stack_hook stack_hook;
  void *stack_hook_context;
  Unwinder unwinder;
  Pool *pool;
  /// Once the pool has threads: counts those of the process that are not idle in it.
  size_t (*count_active_threads)();
  Signals *signals;
};

} // namespace lull::rt

extern "C" {
LULL_API extern __thread lull::rt::Thread LULL_ABI(thread)
    __attribute__((tls_model("initial-exec")));
LULL_API extern lull::rt::Process LULL_ABI(process);
}

namespace lull::rt {

[[gnu::always_inline]] inline Thread &thread() { return LULL_ABI(thread); }
inline Process &process() { return LULL_ABI(process); }

/// Sets up this thread's state. Waiting functions and the pools see to it; others may have to.
void start_thread();

/// The running task, or the stand-in for code outside any task.
inline Task *current_task() {
  if (!thread().task) [[unlikely]]
    start_thread();
  return thread().task;
}

/// Runs the cleanup when this thread ends, latest first, and before pooled memory goes.
void at_thread_exit(Cleanup *cleanup);

/// Keeps the runtime's own calls from showing in `errno`.
class KeptErrno {
public:
  KeptErrno() = default;
  KeptErrno(const KeptErrno &) = delete;
  ~KeptErrno() { errno = saved; }

private:
  int saved = errno;
};

/// Prints "lull: " and the message, and aborts.
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void fatal(const char *format, ...);

} // namespace lull::rt
