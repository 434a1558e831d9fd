// Native locks, and state that all the threads of the process share.
#pragma once

#include "core/atomics.h"

#include <pthread.h>

namespace lull::rt {

/// Holds the mutex for a scope, which contains no wait.
class Locked {
public:
  explicit Locked(pthread_mutex_t &mutex) : mutex(mutex) { pthread_mutex_lock(&mutex); }
  Locked(const Locked &) = delete;
  ~Locked() { pthread_mutex_unlock(&mutex); }

private:
  pthread_mutex_t &mutex;
};

/// The object in a field of the Process, made from its default initialisers at first use.
template <class T> T &shared(T *&field) {
  T *existing = as_atomic(field).load();
  if (existing)
    return *existing;
  T *made = heap_block<T>();
  *made = T{};
  if (as_atomic(field).replace(existing, made))
    return *made;
  free(made);
  return *existing;
}

} // namespace lull::rt
