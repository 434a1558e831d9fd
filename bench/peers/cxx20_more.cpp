// The C++20 peer's side of the rows beyond the table.
#include "../harness.h"
#include "../shapes.h"
#include "cxx20_loop.h"

#define YIELD() co_await Yield()

namespace {

using Member = job (*)(u64 id, u64 rounds);

template <class Choose> job crowd(u64 n, Choose choose) {
  std::vector<job> jobs(workload_size);
  for (u64 id = 0; id < workload_size; ++id)
    jobs[id] = choose(id)(id, n / workload_size);
  co_return co_await join_all(jobs);
}

template <u64 kind> job mixer(u64 sum, u64 rounds) {
  MIX_LOOP(kind, sum, rounds)
  co_return sum;
}
#define MIXER(kind) mixer<kind>,
constexpr Member mixers[] = {SIXTY_FOUR(MIXER)};

job large(u64 carry, u64 rounds) {
  LARGE_BODY(rounds)
  co_return carry;
}

NOINLINE task<u64> fresh(u64 depth, u64 x) {
  if (depth > 1)
    co_return co_await fresh(depth - 1, x) * 31 + depth;
  YIELD();
  co_return x;
}
job fresh_chains(u64 n) {
  u64 sum = 0;
  for (u64 i = 0; i < n; ++i)
    sum += co_await fresh(workload_size, i);
  co_return sum;
}

job yielder(u64 sum, u64 rounds) {
  for (u64 i = 0; i < rounds; ++i) {
    YIELD();
    sum += i;
  }
  co_return sum;
}
// The clock starts once every task has had its first turn.
job steady_crowd(u64 n) {
  job all = crowd(n, [](u64) { return yielder; });
  YIELD();
  YIELD();
  restart_clock();
  co_return co_await all;
}

job small(u64 i) { co_return i * 31 + 7; }
job bursts(u64 n) {
  std::vector<job> jobs(workload_size);
  u64 sum = 0;
  for (u64 base = 0; base + jobs.size() <= n; base += jobs.size()) {
    for (u64 i = 0, count = jobs.size(); i < count; ++i)
      jobs[i] = small(base + i);
    sum += co_await join_all(jobs);
  }
  co_return sum;
}

} // namespace

const workload workloads[] = {
    {"mix", [](u64 n) { return run(crowd(n, [](u64 id) { return mixers[scramble(id) % 64]; })); }},
    {"large", [](u64 n) { return run(crowd(n, [](u64) { return large; })); }},
    {"fresh", [](u64 n) { return run(fresh_chains(n)); }},
    {"crowd", [](u64 n) { return run(steady_crowd(n)); }},
    {"burst", [](u64 n) { return run(bursts(n)); }},
    {nullptr, nullptr}};
