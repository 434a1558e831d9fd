"""Prints a C program whose one function has many values live across many awaits."""

import sys

count = int(sys.argv[1])
print('#include "Inputs/interleave.h"\n#include <stdio.h>\nstatic volatile unsigned long salt = 3;')
print("static void work(int id) {\n  unsigned long sum = 0;")
for i in range(count):
    print(f"  unsigned long v{i} = salt * {i} + id; double d{i} = salt + {i};")
print("  for (int pass = 0; pass < 2; pass++) {")
for i in range(count):
    print(f"    lull_yield(); v{i} += v{i * 7 % count} + (unsigned long)d{i}; sum = sum * 31 + v{i};")
print('  }\n  printf("%d %lu\\n", id, sum);\n}')
