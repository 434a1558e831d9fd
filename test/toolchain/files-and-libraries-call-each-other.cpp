// One program, stackless however it is optimised and linked.
// RUN: %cxx -Os -g -fstack-protector-all %s %S/Inputs/library.cpp -o %t && %t | %check-output
// RUN: %cxx -O3 -fno-pic -no-pie %s %S/Inputs/library.cpp -o %t && %t | %check-output
// RUN: %cxx -O1 -static %s %S/Inputs/library.cpp -o %t && %t | %check-output
// RUN: %cxx -O0 -flto=thin %s %S/Inputs/library.cpp -o %t && %t | %check-output
// RUN: %cxx -O2 -g -flto=thin %s %S/Inputs/library.cpp -o %t && %t | %check-output
// RUN: %cxx -O0 -flto %s %S/Inputs/library.cpp -o %t && %t | %check-output
// RUN: %cxx -O3 -g -flto %s %S/Inputs/library.cpp -o %t && %t | %check-output
// RUN: %cxx -O2 -fPIC -shared %S/Inputs/library.cpp -o %t.so
// RUN: %cxx -O2 %s %t.so -o %t && %t | %check-output
// RUN: %cxx -O0 -fno-pic -no-pie %s %t.so -o %t && %t | %check-output
// RUN: %cxx -O2 -fno-pic -no-pie -fuse-ld=lld %s %t.so -o %t && %t | %check-output
// OUT: 10 12 15 16, counted 1 2, caught 9, one address
#include "Inputs/library.h"

#include <cstdio>

// In a position-dependent program, its vtable and this table hold the addresses of stubs.
struct Derived : Counter {};
static int (*const table[])(int) = {slow_double, slow_triple};
static volatile int first = 0;

LULL_ASYNC int main() {
  Derived derived;
  Counter *volatile counter = &derived;
  int direct = slow_double(5);
  int indirect = table[first](6);
  int shared = slow_triple(5);
  int called_back = call_back(slow_triple, 5);
  int one = counter->next();
  int two = counter->next();
  try {
    fail_later(9);
  } catch (int code) {
    std::printf("%d %d %d %d, counted %d %d, caught %d, %s\n", direct, indirect, shared,
                called_back, one, two, code,
                address_in_library() == reinterpret_cast<void *>(table[first]) ? "one address"
                                                                               : "two");
  }
}
