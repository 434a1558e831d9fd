/* Awaits whose callee the compiler cannot see: behind a pointer, or in another file or library. */
#include "codec.h"

/* ---- other-file, shared-library: audio blocks in a FLAC-like code ---- */

static u64 run_codec(u64 n) {
  static unsigned char data[1 << 14];
  u64 seed = 1, sum = 0;
  for (size_t i = 0; i < sizeof data; ++i)
    data[i] = next_random(&seed);
  while (n--) {
    struct bits bits = {.stream = open_stream(data, sizeof data)};
    while (bits.stream.next < bits.stream.end) {
      unsigned shift = 4 + read_bits(&bits, 3), sample = read_bits(&bits, 16), slope = 0;
      for (int i = 0; i < 32; ++i) {
        unsigned residual = read_rice(&bits, shift);
        slope += residual >> 1 ^ -(residual & 1);
        sum += sample += slope;
      }
    }
  }
  return sum;
}

/* ---- handlers: a register machine, two of whose eight instructions wait ---- */

struct machine {
  u64 registers[8], output;
  struct stream input;
};

struct instruction {
  unsigned char operation, target, source;
};

#define HANDLER(name, effect)                                                                      \
  static void name(struct machine *machine, struct instruction instruction) {                      \
    u64 *target = &machine->registers[instruction.target];                                         \
    u64 source = machine->registers[instruction.source];                                           \
    effect;                                                                                        \
  }
HANDLER(add, *target += source)
HANDLER(subtract, *target -= source + 1)
HANDLER(multiply, *target *= source | 1)
HANDLER(exclusive_or, *target ^= source >> 3)
HANDLER(rotate, *target = source << 9 | source >> 55)
HANDLER(minimum, *target = source < *target ? source : *target)
HANDLER(input, *target = source + read_byte(&machine->input))
HANDLER(output, (wait_for_input(), machine->output = machine->output * 31 + (*target ^ source)))

void (*handlers[])(struct machine *, struct instruction) = {
    add, subtract, multiply, exclusive_or, rotate, minimum, input, output};

MAY_WAIT static u64 run_handlers(u64 n) {
  static struct instruction loop_body[50];
  static const char text[1000] = "the machine reads this";
  enum { LENGTH = sizeof loop_body / sizeof *loop_body, ITERATIONS = 40 };
  u64 seed = 1;
  for (int i = 0; i < LENGTH; ++i) {
    unsigned bits = next_random(&seed);
    loop_body[i] = (struct instruction){bits % 8, bits / 8 % 8, bits / 64 % 8};
  }
  struct machine machine = {.registers = {1, 2, 3, 4, 5, 6, 7, 8}};
  while (n--) {
    machine.input = open_stream(text, sizeof text);
    for (int iteration = 0; iteration < ITERATIONS; ++iteration)
      for (int i = 0; i < LENGTH; ++i)
        handlers[loop_body[i].operation](&machine, loop_body[i]);
  }
  return machine.output;
}

const struct workload workloads[] = {{"handlers", run_handlers},
                                     {"other-file", run_codec},
                                     {"shared-library", run_codec},
                                     {NULL, NULL}};
