// A task's entry, its handlers and the wrappers melt into one function, with nothing pinned.
// RUN: %cxx -O2 -Rpass=lull -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="remark: lowered '{{.*(Mutex|lock_guard|Future|sleep)}}"
// CHECK-DAG: remark: lowered '{{.*}}task_entry<await_event(){{.*}}': states: 1, frame bytes: 16, pinned bytes: 0
// CHECK-DAG: remark: lowered '{{.*}}task_entry<nap_under_lock(){{.*}}': states: 2, frame bytes: 32, pinned bytes: 0
#include <lull/lull.hpp>

lull::Future<> event;
lull::Mutex mutex;

void await_event() {
  lull::spawn([] { event.wait(); }).detach();
}

void nap_under_lock() {
  lull::spawn([] {
    std::lock_guard lock(mutex);
    lull::sleep(std::chrono::seconds(1));
  }).detach();
}
