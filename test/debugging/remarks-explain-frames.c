// Remarks give each function's size and cause, and why each local is pinned.
// RUN: %cc -O1 -g -c %s -o %t.o -Rpass=lull -Rpass-analysis=lull -fno-caret-diagnostics \
// RUN:   -flull-frame-limit=1000 -foptimization-record-file=%t.yaml \
// RUN:   -foptimization-record-passes=lull 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: FileCheck %s --check-prefix=YAML <%t.yaml
// RUN: %cc -O1 -g -c %s -o %t.o 2>&1 | count 0
#include <lull/lull.h>

void keep(void *address);

// CHECK-DAG: frames.c:[[#@LINE+1]]:1: remark: lowered 'inner': states: 0, frame bytes: 0, pinned bytes: 0, form: frameless
__attribute__((noinline)) int inner(void) { return lull_yield(); }

// CHECK-DAG: frames.c:[[#@LINE+3]]:1: warning: lull: 'outer' holds {{[0-9]+}} bytes while suspended, over the limit of 1000; its largest locals are 'table' (4000 bytes), 'escaped' (24 bytes), 'result' (8 bytes)
// CHECK-DAG: remark: lowered 'outer': states: 2, frame bytes: {{[0-9]+}}, pinned bytes: 4048, form: specialised
// CHECK-DAG: remark: 'outer' is async: outer calls {{.*}}frames.c:[[#@LINE+11]])
int outer(int n, lull_fn fn) {
  // CHECK-DAG: remark: 'table' (line [[#@LINE+1]]) is pinned because it is too large
  int table[1000] = {0};
  table[n] = n;
  // CHECK-DAG: frames.c:[[#@LINE+2]]:3: remark: 'escaped' (line [[#@LINE+1]]) is pinned because its address escapes before an await
  char escaped[24];
  keep(escaped);
  void *result;
  int status = inner();
  // CHECK-DAG: frames.c:[[#@LINE+1]]:{{[0-9]+}}: remark: 'result' (line [[#@LINE-2]]) is pinned because its address is passed to a call that may suspend
  status += lull_timeout(1, fn, NULL, &result);
  return table[status] + (result != NULL);
}

// YAML:      Name: Lowered
// YAML:      Function: outer
// YAML:        - States: '2'
// YAML:        - FrameBytes: '{{[0-9]+}}'
// YAML:        - PinnedBytes: '4048'
// YAML:        - Form: specialised
// YAML:      Name: Async
// YAML:        - Chain: 'outer calls
// YAML:      Name: Pinned
// YAML:        - Local: table
