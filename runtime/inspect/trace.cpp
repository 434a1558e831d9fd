// Traces turns and wakes in the Chrome trace format, with no help from the turns themselves.
//
// A probe, which looks like a task to the loop, is put in front of each round. At each of its turns
// it ends the slice of the task before it, and queues itself behind the next one. The tasks that
// have joined the ready queue since its last turn are those that the slice woke.
#include "core/frames.h"
#include "events/system.h"
#include "inspect/backtrace.h"
#include "inspect/names.h"
#include "inspect/text.h"

#include <inttypes.h>
#include <string.h>

namespace lull::rt {

struct Trace : Cleanup {
  /// Null while the thread is not tracing.
  FILE *out;
  Task probe;
  Frame probe_frame;
  /// The task whose slice is open, or null.
  const Task *running;
  /// When the last slice began or ended.
  int64_t since;
  /// The end of the ready queue as the probe last saw it.
  Waiter **seen;
};

namespace {

int64_t read_clock() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return int64_t{time.tv_sec} * second + time.tv_nsec;
}

/// The caller adds fields and the closing brace.
void open_event(FILE *out, char phase, int64_t time) {
  fprintf(out, ",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":1,\"ts\":%" PRId64 ".%03d", phase, time / 1000,
          int(time % 1000));
}

/// An arrow leads from the slice that woke a task to that task's next one.
void write_arrow(FILE *out, char phase, int64_t time, const Waiter *task) {
  open_event(out, phase, time);
  fprintf(out, R"(,"cat":"lull","name":"wake","bp":"e","id":"%p"})",
          static_cast<const void *>(task));
}

void write_wakes(Trace &trace, const Waiter *task) {
  for (; task; task = task->next)
    write_arrow(trace.out, 's', trace.since, task);
}

void begin_slice(Trace &trace, const Task *task) {
  FILE *out = trace.out;
  trace.running = task;
  open_event(out, 'B', trace.since = read_clock());
  fputs(",\"name\":", out);
  if (Name *name = name_of(task))
    print_quoted(out, name->text(), strlen(name->text()));
  else if (task == &thread().outside)
    fputs("\"outside any task\"", out);
  else
    fprintf(out, "\"task %p\"", static_cast<const void *>(task));
  fprintf(out, R"(,"args":{"task":"%p"}})", static_cast<const void *>(task));
}

/// `task` has just suspended or finished, or is null.
void end_slice(Trace &trace, const Task *task) {
  FILE *out = trace.out;
  int64_t now = read_clock();
  write_wakes(trace, *trace.seen);
  trace.seen = thread().ready_tail;
  open_event(out, 'E', trace.since = now);
  if (task) {
    fprintf(out, R"(,"args":{"then":"%s")", describe(task->wait));
    Step step;
    bool has_ended = task->wait == Wait::finished || task->wait == Wait::unused;
    if (!has_ended && Backtrace(task, false).next(step) && step.function) {
      fputs(",\"in\":", out);
      print_quoted(out, step.function->text, name_length(step.function));
    }
    fputc('}', out);
  }
  fputc('}', out);
  trace.running = nullptr;
}

/// Code outside any task has a turn until it next waits, which the probe does not see.
void end_open_slice(Trace &trace) {
  if (trace.running)
    end_slice(trace, trace.running == &thread().outside ? nullptr : trace.running);
}

/// Gives the wakes that no turn made a slice to start from.
void note_other_wakes(Trace &trace) {
  if (!*trace.seen)
    return;
  open_event(trace.out, 'B', trace.since);
  fputs(R"(,"name":"between turns"})", trace.out);
  end_slice(trace, nullptr);
}

void run_probe(Frame * /*frame*/, uint64_t /*status*/) {
  KeptErrno kept;
  Thread &self = thread();
  Trace &trace = *self.trace;
  self.ticks -= Thread::ticks_per_turn;
  end_open_slice(trace);
  auto *next = static_cast<Task *>(self.round);
  if (!next)
    return;
  begin_slice(trace, next);
  write_arrow(trace.out, 'f', trace.since, next);
  // A host would take a probe that is left over for a task that is ready.
  if (next == &self.outside && !next->next)
    return;
  trace.probe.next = next->next;
  next->next = &trace.probe;
}

constexpr Function probe_function{run_probe, nullptr, 0, 0, 0, ""};

void probe_next_round() {
  KeptErrno kept;
  Thread &self = thread();
  Trace &trace = *self.trace;
  end_open_slice(trace);
  note_other_wakes(trace);
  trace.probe.next = self.ready;
  self.ready = &trace.probe;
  trace.seen = &self.ready;
}

void end_trace(Cleanup *cleanup) {
  lull_trace_stop();
  free(static_cast<Trace *>(cleanup));
}

Trace &thread_trace() {
  Thread &self = thread();
  if (!self.trace) {
    self.trace = zeroed_heap_block<Trace>();
    self.trace->run = end_trace;
    self.trace->probe.wait = Wait::decided;
    self.trace->probe.frame = &self.trace->probe_frame;
    self.trace->probe_frame.function = &probe_function;
    at_thread_exit(self.trace);
  }
  return *self.trace;
}

} // namespace
} // namespace lull::rt

using namespace lull::rt;

int lull_trace_start(const char *path) {
  Thread &self = thread();
  Trace &trace = thread_trace();
  if (trace.out)
    return -EBUSY;
  trace.out = fopen(path, "we");
  if (!trace.out)
    return -errno;
  fputs(R"([{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"Lull loop"}})",
        trace.out);
  trace.seen = &self.ready;
  begin_slice(trace, self.task);
  write_wakes(trace, self.round);
  if (self.round || self.task != &self.outside) {
    trace.probe.next = self.round;
    self.round = &trace.probe;
  }
  self.before_round = probe_next_round;
  self.attention |= Thread::tracing;
  return 0;
}

int lull_trace_stop() {
  Thread &self = thread();
  if (!self.trace || !self.trace->out)
    return 0;
  Trace &trace = *self.trace;
  self.attention &= ~Thread::tracing;
  if (self.round == &trace.probe)
    self.round = trace.probe.next;
  if (trace.running)
    end_slice(trace, nullptr);
  fputs("]\n", trace.out);
  bool has_failed = ferror(trace.out);
  int status = fclose(trace.out) != 0 ? -errno : has_failed ? -EIO : 0;
  trace.out = nullptr;
  return status;
}
