// pthread_exit unwinds past the loop, which must not take it for an exception.
// RUN: %cxx -O2 -pthread %s -o %t && %t | %check-output
// OUT: destroyed
// OUT: joined 5
#include <lull/lull.h>

#include <cstdio>
#include <pthread.h>

struct Note {
  ~Note() { std::puts("destroyed"); }
};

static void *leave(void *value) {
  Note note;
  lull_yield();
  pthread_exit(value);
}

int main() {
  pthread_t thread;
  pthread_create(
      &thread, nullptr, [](void *value) { return lull_run(leave, value); },
      reinterpret_cast<void *>(5));
  void *value = nullptr;
  pthread_join(thread, &value);
  std::printf("joined %d\n", int(reinterpret_cast<intptr_t>(value)));
}
