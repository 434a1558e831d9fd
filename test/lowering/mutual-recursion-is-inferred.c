// In a recursive-descent parser only the character reader waits; every function of the cycle above it
// is inferred to be async and resumes with its own partial result.
// RUN: %cc -O0 %s -o %t && %t | %check-output
// RUN: %cc -O2 %s -o %t && %t | %check-output
// RUN: %cc -O2 %general %s -o %t && %t | %check-output
// OUT: 2*(3+4*(5-(6*7)))+100 = -190
// OUT: -(12+-3)*((8-2)*(1+1))-5 = -113
#include "Inputs/interleave.h"

#include <stdint.h>
#include <stdio.h>

struct parser {
  const char *rest;
  char ahead;
};

static long expression(struct parser *p);

static char advance(struct parser *p) {
  char taken = p->ahead;
  lull_yield();
  p->ahead = *p->rest ? *p->rest++ : 0;
  return taken;
}

static long factor(struct parser *p) {
  char first = advance(p);
  if (first == '-')
    return -factor(p);
  if (first == '(') {
    long inner = expression(p);
    advance(p);
    return inner;
  }
  long number = first - '0';
  while (p->ahead >= '0' && p->ahead <= '9')
    number = number * 10 + advance(p) - '0';
  return number;
}

static long term(struct parser *p) {
  long product = factor(p);
  while (p->ahead == '*') {
    advance(p);
    product *= factor(p);
  }
  return product;
}

static long expression(struct parser *p) {
  long total = term(p);
  while (p->ahead == '+' || p->ahead == '-') {
    long sign = advance(p) == '+' ? 1 : -1;
    total += sign * term(p);
  }
  return total;
}

static void work(int id) {
  const char *text = id == 1 ? "2*(3+4*(5-(6*7)))+100" : "-(12+-3)*((8-2)*(1+1))-5";
  struct parser p = {text, 0};
  advance(&p);
  printf("%s = %ld\n", text, expression(&p));
}
