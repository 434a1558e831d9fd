/* Numeric loops with awaits between them. */
#include "input.h"
#include <math.h>

enum { ORDER = 48, GRID = 64, BODIES = 64, SAMPLES = 4096 };

struct work {
  double a[ORDER][ORDER], b[ORDER][ORDER], product[ORDER][ORDER];
  float heat[GRID][GRID], next_heat[GRID][GRID];
  double place[BODIES][3], speed[BODIES][3];
  unsigned samples[SAMPLES], mixed[SAMPLES];
};
static struct work shared_work;

static struct work *new_work(void) {
  struct work *work = &shared_work;
  u64 seed = 1;
  for (int i = 0; i < ORDER * ORDER; ++i) {
    work->a[i / ORDER][i % ORDER] = next_random(&seed) % 100 / 50.0;
    work->b[i / ORDER][i % ORDER] = next_random(&seed) % 100 / 50.0;
  }
  for (int i = 0; i < GRID * GRID; ++i)
    work->heat[i / GRID][i % GRID] = (float)(next_random(&seed) % 1000);
  for (int i = 0; i < 3 * BODIES; ++i)
    work->place[i / 3][i % 3] = next_random(&seed) % 1000;
  for (int i = 0; i < SAMPLES; ++i)
    work->samples[i] = next_random(&seed);
  return work;
}

NOINLINE u64 simulate(struct work *work, u64 steps, float diffusion, double time_step) {
  double trace = 0, energy = 0, filtered = 0;
  u64 tallies = 0;
  unsigned histogram[256] = {0};
  for (u64 step = 0; step < steps; ++step) {
    wait_for_input();
    for (int i = 0; i < ORDER; ++i) {
      for (int j = 0; j < ORDER; ++j)
        work->product[i][j] = (double)step;
      for (int k = 0; k < ORDER; ++k)
        for (int j = 0; j < ORDER; ++j)
          work->product[i][j] += work->a[i][k] * work->b[k][j];
      trace += work->product[i][i];
    }

    for (int sweep = 0; sweep < 4; ++sweep) {
      wait_for_input();
      for (int y = 1; y < GRID - 1; ++y)
        for (int x = 1; x < GRID - 1; ++x) {
          float around = work->heat[y - 1][x] + work->heat[y + 1][x] + work->heat[y][x - 1] +
                         work->heat[y][x + 1];
          work->next_heat[y][x] =
              work->heat[y][x] + diffusion * (around - 4 * work->heat[y][x]) + 1;
        }
      memcpy(work->heat, work->next_heat, sizeof work->heat);
    }

    for (int i = 0; i < BODIES; ++i) {
      wait_for_input();
      for (int j = 0; j < BODIES; ++j) {
        double apart[3], squared = 1;
        for (int axis = 0; axis < 3; ++axis) {
          apart[axis] = work->place[j][axis] - work->place[i][axis];
          squared += apart[axis] * apart[axis];
        }
        double distance = sqrt(squared);
        for (int axis = 0; axis < 3; ++axis)
          work->speed[i][axis] += time_step * apart[axis] / (squared * distance);
        energy += 1 / distance;
      }
      for (int axis = 0; axis < 3; ++axis)
        work->place[i][axis] += time_step * work->speed[i][axis];
    }

    wait_for_input();
    for (int i = 0; i < SAMPLES; ++i)
      ++histogram[(work->samples[i] + step) % 256];
    tallies += histogram[step % 256];

    wait_for_input();
    for (int i = 0; i < SAMPLES; ++i)
      filtered = 0.99 * filtered + 0.01 * (work->samples[i] % 1024);
  }
  return (u64)trace + (u64)energy + (u64)filtered + (u64)work->heat[GRID / 2][GRID / 2] + tallies;
}

static u64 run_numeric(u64 n) { return simulate(new_work(), n, 0.2F, 0.01); }

NOINLINE u64 mix_in(unsigned *restrict mixed, const unsigned *restrict samples, size_t count,
                    unsigned gain) {
  unsigned sum = 0;
  wait_for_input();
  for (size_t i = 0; i < count; ++i) {
    mixed[i] += (samples[i] >> 4) ^ gain;
    sum += mixed[i];
  }
  wait_for_input();
  return sum;
}

static u64 run_vector_loop(u64 n) {
  struct work *work = new_work();
  u64 sum = 0;
  while (n--)
    sum += mix_in(work->mixed, work->samples, SAMPLES, (unsigned)n);
  return sum;
}

const struct workload workloads[] = {
    {"numeric", run_numeric}, {"vector-loop", run_vector_loop}, {NULL, NULL}};
