// A virtual call and a std::function may each reach code that waits or code that does not.
// RUN: %cxx -O0 %s -o %t && %t | %check-output
// RUN: %cxx -O2 %s -o %t && %t | %check-output
// RUN: %cxx -O2 %general %s -o %t && %t | %check-output
// OUT: task 1: ab---cdef-----0123 in 4 calls
// OUT: task 2: AB---CDEF-----0246 in 4 calls
#include "Inputs/interleave.h"

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <vector>

struct Source {
  virtual ~Source() = default;
  virtual std::string read(int count) = 0;
};

struct Instant : Source {
  std::string read(int count) override { return std::string(count, '-'); }
};

struct Trickle : Source {
  explicit Trickle(char first) : next(first) {}
  std::string read(int count) override {
    std::string text;
    while (count--) {
      lull_yield();
      text += next++;
    }
    return text;
  }
  char next;
};

__attribute__((noinline)) static std::string repeat(const std::function<std::string(int)> &piece) {
  std::string all;
  for (int i = 0; i < 4; i++)
    all += piece(i);
  return all;
}

static void work(int id) {
  std::vector<std::unique_ptr<Source>> sources;
  sources.push_back(std::make_unique<Trickle>(id == 1 ? 'a' : 'A'));
  sources.push_back(std::make_unique<Instant>());
  int calls = 0;
  std::string text = repeat([&](int i) { return ++calls, sources[i % 2]->read(i + 2); });
  text += repeat([id](int i) { return std::to_string(i * id); });
  printf("task %d: %s in %d calls\n", id, text.c_str(), calls);
}
