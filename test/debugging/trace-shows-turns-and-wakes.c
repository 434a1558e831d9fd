// The trace has a slice for each turn and an arrow for each wake, and changes nothing in the program.
// RUN: %cc -O2 %s -o %t && %t %t" é.json" | FileCheck %s --check-prefix=SAID
// RUN: python3 %S/Inputs/read_trace.py %t" é.json" | %check-output
// RUN: python3 %S/Inputs/read_trace.py %t" é.json.part" | FileCheck %s --check-prefix=PART
// SAID: errors reported
// SAID: same counts

// A program that does not trace links no tracer.
// RUN: echo 'int lull_yield(void); int main(void) { return lull_yield(); }' | %cc -O2 -xc - -o %t.plain
// RUN: llvm-nm %t.plain | not grep lull_trace
#include <lull/lull.h>

#include <errno.h>
#include <string.h>

static lull_future done;
static volatile int status;

static void *produce(void *arg) {
  status = lull_sleep(1000);
  lull_future_complete(&done);
  return NULL;
}

static void *consume(void *arg) {
  status = lull_await(&done);
  return NULL;
}

static void start(const char *name, lull_fn fn, void *arg) {
  lull_task *task = lull_spawn(fn, arg);
  lull_task_set_name(task, name);
  lull_task_drop(task);
}

// OUT: 'outside any task', woken by 'nobody': no outcome
// OUT: 'con"sumer\n\ufffd', woken by 'outside any task': waiting for a future in consume
// OUT: 'producer', woken by 'outside any task': sleeping in produce
// OUT: 'between turns', woken by 'nobody': no outcome
// OUT: 'producer', woken by 'between turns': finished
// OUT: 'con"sumer\n\ufffd', woken by 'producer': finished
static uint64_t count_turns(void) {
  uint64_t before = lull_read_counters().turns;
  lull_future_reset(&done);
  start("con\"sumer\n\xc3", consume, NULL);
  start("producer", produce, NULL);
  while (lull_loop_step())
    continue;
  return lull_read_counters().turns - before;
}

// PART:      'tracer', woken by 'nobody': ready in trace_a_while
// PART-NEXT: 'other', woken by 'tracer': finished
// PART-NEXT: 'tracer', woken by 'tracer': no outcome
// PART-NOT:  other
static void *trace_a_while(void *path) {
  status = lull_trace_start(path);
  lull_yield();
  status = lull_trace_stop();
  start("other", consume, NULL);
  lull_yield();
  return NULL;
}

static void *root(void *path) {
  start("tracer", trace_a_while, path);
  start("other", consume, NULL);
  return NULL;
}

int main(int argc, char **argv) {
  if (lull_trace_start("") == -ENOENT && lull_trace_start("/dev/full") == 0 &&
      lull_trace_start(argv[1]) == -EBUSY && lull_trace_stop() == -ENOSPC && lull_trace_stop() == 0)
    puts("errors reported");

  uint64_t untraced = count_turns();
  if (lull_trace_start(argv[1]) == 0 && count_turns() == untraced && lull_trace_stop() == 0)
    puts("same counts");

  char path[4096];
  snprintf(path, sizeof path, "%s.part", argv[1]);
  lull_run(root, path);
}
