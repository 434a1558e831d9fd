// Runs work(1) and work(2) as tasks beside a third that overwrites the native stack each round.
#pragma once

#include <lull/lull.h>

#include <stdint.h>

static void work(int id);

__attribute__((noinline)) static void scribble(void) {
  unsigned char junk[32768];
  __builtin_memset(junk, 0xA5, sizeof junk);
  __asm__ volatile("" : : "r"(junk) : "memory");
}

static int running = 2;

static void *worker(void *id) {
  work((int)(intptr_t)id);
  running--;
  return NULL;
}

static void *root(void *unused) {
  lull_task_drop(lull_spawn(worker, (void *)1));
  lull_task_drop(lull_spawn(worker, (void *)2));
  for (; running; lull_yield())
    scribble();
  return unused;
}

int main(void) { lull_run(root, NULL); }
