// RUN: %cc -O0 -fsanitize=address %s -o %t.0 && %cc -O2 -fsanitize=address %s -o %t.2
// RUN: not %t.0 overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: not %t.2 overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: not %t.0 scope 2>&1 | FileCheck %s --check-prefix=SCOPE
// RUN: not %t.2 scope 2>&1 | FileCheck %s --check-prefix=SCOPE
// RUN: not %t.2 return 2>&1 | FileCheck %s --check-prefix=RETURN
// RUN: %t.2 fine
// OVERFLOW: AddressSanitizer: heap-buffer-overflow
// SCOPE: AddressSanitizer: use-after-poison
// RETURN: AddressSanitizer: heap-use-after-free
#include <lull/lull.h>

static volatile char *volatile published;

__attribute__((noinline)) static void touch(char fault) {
  {
    char cells[13] = {0};
    published = cells;
    lull_yield();
    published[fault == 'o' ? 13 : 12] = 1;
  }
  lull_yield();
  if (fault == 's')
    published[0] = 1;
}

int main(int argc, char **argv) {
  touch(argv[1][0]);
  return argv[1][0] == 'r' ? published[0] : 0;
}
