#include <lull/lull.h>

__attribute__((destructor)) static void count_memory(void) {
  printf("bytes left %zu\n", lull_read_counters().frame_bytes);
}
