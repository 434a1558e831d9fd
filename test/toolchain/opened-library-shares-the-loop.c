// A C program, with no C++ library or unwinder of its own, opens a C++ library whose code waits,
// sleeps and catches. A host that knows nothing of Lull opens it too.
// RUN: %cxx -O2 -fPIC -shared %S/Inputs/library.cpp %S/Inputs/catcher.cpp -o %t.so
// RUN: %cc -O2 %s -o %t && %t %t.so | %check-output
// RUN: llvm-readelf --needed-libs %t | FileCheck %s --implicit-check-not='{{stdc|gcc_s}}'
// RUN: clang -DPLAIN_HOST %s -o %t && %t %t.so | %check-output
// OUT: 14 9
// CHECK: libc.so
#ifdef PLAIN_HOST
#define LULL_ASYNC
#else
#include <lull/lull.h>
#endif

#include <dlfcn.h>
#include <stdio.h>

LULL_ASYNC static void *root(void *library) {
  int doubled = ((int (*)(int))dlsym(library, "slow_double"))(7);
  printf("%d %d\n", doubled, ((int (*)(int))dlsym(library, "catch_later"))(9));
  return NULL;
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  if (!library)
    return puts(dlerror());
#ifdef PLAIN_HOST
  root(library);
#else
  lull_run(root, library);
#endif
  return dlclose(library);
}
