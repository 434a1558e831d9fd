// gdb shows each variable as it does in a plain unoptimised build. With optimisation it may instead
// say "optimized out", but not for most.
// DEFINE: %{gdb} = gdb -batch -nx -ex 'set $reference = "'%t'.json"'
// DEFINE: %{script} = -x %S/Inputs/check_locals.py %t
// DEFINE: %{flags} =
// DEFINE: %{least} =
// DEFINE: %{check} = %cxx -g %{flags} -c %s -o %t.o && llvm-dwarfdump --verify --quiet %t.o && \
// DEFINE:   %cxx %t.o -o %t && %{gdb} -ex 'set $least = %{least}' %{script} | grep 'none is wrong'
// RUN: clang++ -g -O0 -DPLAIN %s -o %t && %{gdb} -ex 'set $record = 1' %{script}
// REDEFINE: %{flags} = -O0
// REDEFINE: %{least} = 1.0
// RUN: %{check}
// REDEFINE: %{flags} = -O2
// REDEFINE: %{least} = 0.65
// RUN: %{check}
// REDEFINE: %{flags} = -O2 %general
// RUN: %{check}
// Without assignment tracking, variables in memory have other kinds of record.
// REDEFINE: %{flags} = -O1 -Xclang -fexperimental-assignment-tracking=disabled
// REDEFINE: %{least} = 0.55
// RUN: %{check}
#ifdef PLAIN
static int lull_yield() { return 0; }
#else
#include <lull/lull.h>
#endif

#pragma clang diagnostic ignored "-Wvla-cxx-extension"
#define APART [[gnu::noinline, clang::disable_tail_calls]]

volatile long sink;
volatile int three = 3;
extern "C" [[gnu::noinline, clang::nomerge]] void probe() { sink = 0; }
APART void use(long value) { sink = value; }
APART void bump(int *place) {
  ++*place;
  sink = long(place);
}

struct Big {
  long a, b, c, d;
};

APART static int leaf(int x) {
  int doubled = x * 2;
  probe();
  lull_yield();
  probe();
  use(doubled);
  return doubled + x;
}

APART long every_placement(int n, Big by_value) {
  int pinned[4] = {n, 2, 3, 4};
  int movable[3] = {n, n + 1, n + 2};
  int *inside = &pinned[1];
  const int constant = 42;
  int vla[n];
  for (int i = 0; i < n; i++)
    vla[i] = i + three;
  long total = n * 100;
  bump(inside);
  bump(vla);
  probe();
  for (int i = 0; i < three; i++) {
    int got = leaf(i + 10);
    probe();
    total += got + movable[(i + three) % 3]++;
    bump(&pinned[i]);
    probe();
    use(got + i + n);
  }
  probe();
  return total + by_value.c + by_value.a + vla[1] + constant + pinned[0] + movable[three - 1];
}

// The first array stays on the native stack, and a resume loses it while it is still in scope.
APART static void forgets(int n) {
  int early[4] = {n, n + 1, n + 2, n + 3};
  use(early[three]);
  probe();
  leaf(n);
  int late[4] = {n + 4, n + 5, n + 6, n + 7};
  use(late[three]);
  probe();
  use(late[three - 1] + n);
}

// More values than there are slots, with homes that later ones reuse.
APART static void crowded() {
  long a = three + 1, b = three + 2, c = three + 3, d = three + 4, e = three + 5, f = three + 6;
  long g = three + 7, h = three + 8;
  double ratio = three / 2.0;
  short small = three;
  lull_yield();
  probe();
  use(a), use(b), use(c), use(d), use(e), use(f), use(g), use(h), use(long(ratio * 2)), use(small);
  long i = three + 9, j = three + 10, k = three + 11, l = three + 12, m = three + 13;
  long n = three + 14, o = three + 15;
  lull_yield();
  probe();
  use(i), use(j), use(k), use(l), use(m), use(n), use(o);
}

struct Counter {
  int count;
  APART Big step(const int &by) {
    Big result{by, count, 0, 0};
    try {
      count += leaf(by);
      throw count;
    } catch (int thrown) {
      lull_yield();
      probe();
      result.c = thrown + by + count;
    }
    return result;
  }
};

int main() {
  use(every_placement(three, {1, 2, 3, 4}));
  forgets(three);
  crowded();
  Counter counter{three};
  use(counter.step(int(three)).c);
}
