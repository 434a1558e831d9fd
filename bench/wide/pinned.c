/* Call-heavy C whose locals have their addresses taken across awaits. */
#include "stream.h"
#include <stdbool.h>

static unsigned char data[1 << 16];
static size_t data_size;
static u64 seed = 1;

static void put(int byte) {
  if (data_size == sizeof data)
    abort();
  data[data_size++] = byte;
}

/* ---- parser: arithmetic expressions, by recursive descent ---- */

struct token {
  int kind; /* '0' for a number, or the character itself. */
  u64 number;
};

struct parser {
  struct stream stream;
  struct token ahead;
};

static void scan(struct stream *stream, struct token *token) {
  int c;
  while ((c = read_byte(stream)) == ' ')
    ;
  token->kind = c;
  if (c < '0' || c > '9')
    return;
  token->kind = '0';
  for (token->number = c - '0'; (c = peek_byte(stream)) >= '0' && c <= '9'; read_byte(stream))
    token->number = token->number * 10 + (c - '0');
}

static void take(struct parser *parser, struct token *token) {
  *token = parser->ahead;
  scan(&parser->stream, &parser->ahead);
}

static bool parse_sum(struct parser *parser, u64 *value);

static bool parse_factor(struct parser *parser, u64 *value) {
  struct token token;
  take(parser, &token);
  if (token.kind == '0') {
    *value = token.number;
    return true;
  }
  if (token.kind != '(' || !parse_sum(parser, value))
    return false;
  take(parser, &token);
  return token.kind == ')';
}

static bool parse_product(struct parser *parser, u64 *value) {
  if (!parse_factor(parser, value))
    return false;
  while (parser->ahead.kind == '*') {
    struct token sign;
    u64 factor;
    take(parser, &sign);
    if (!parse_factor(parser, &factor))
      return false;
    *value *= factor;
  }
  return true;
}

static bool parse_sum(struct parser *parser, u64 *value) {
  if (!parse_product(parser, value))
    return false;
  while (parser->ahead.kind == '+' || parser->ahead.kind == '-') {
    struct token sign;
    u64 term;
    take(parser, &sign);
    if (!parse_product(parser, &term))
      return false;
    *value += sign.kind == '+' ? term : -term;
  }
  return true;
}

static void write_expression(int depth) {
  for (unsigned operands = 2 + next_random(&seed) % 2; operands--;) {
    if (depth > 0 && next_random(&seed) % 2) {
      put('(');
      write_expression(depth - 1);
      put(')');
    } else {
      for (unsigned digits = 1 + next_random(&seed) % 3; digits--;)
        put('0' + next_random(&seed) % 10);
    }
    if (operands) {
      put(' ');
      put("+-*"[next_random(&seed) % 3]);
    }
  }
}

static u64 run_parser(u64 n) {
  while (data_size < sizeof data / 2) {
    write_expression(4);
    put(';');
  }
  u64 sum = 0;
  restart_clock();
  while (n--) {
    struct parser parser = {.stream = open_stream(data, data_size)};
    struct token end;
    scan(&parser.stream, &parser.ahead);
    for (u64 value; parse_sum(&parser, &value); take(&parser, &end))
      sum = sum * 31 + value;
  }
  return sum;
}

/* ---- records: length-prefixed fields, read into locals ---- */

struct point {
  u64 x, y;
};

struct record {
  u64 id;
  char name[32];
  struct point low, high;
};

static bool read_varint(struct stream *stream, u64 *value) {
  *value = 0;
  for (int shift = 0, byte; shift < 64 && (byte = read_byte(stream)) >= 0; shift += 7) {
    *value |= (u64)(byte & 127) << shift;
    if (byte < 128)
      return true;
  }
  return false;
}

static bool read_text(struct stream *stream, char *text, size_t room) {
  u64 length;
  if (!read_varint(stream, &length) || length >= room)
    return false;
  for (u64 i = 0; i < length; ++i)
    text[i] = (char)read_byte(stream);
  text[length] = 0;
  return true;
}

static bool read_point(struct stream *stream, struct point *point) {
  u64 x, y;
  if (!read_varint(stream, &x) || !read_varint(stream, &y))
    return false;
  *point = (struct point){x >> 1 ^ -(x & 1), y >> 1 ^ -(y & 1)};
  return true;
}

NOINLINE static bool read_record(struct stream *stream, struct record *record) {
  return read_varint(stream, &record->id) && read_text(stream, record->name, sizeof record->name) &&
         read_point(stream, &record->low) && read_point(stream, &record->high);
}

NOINLINE static bool digest_record(struct stream *stream, u64 *digest) {
  struct record record;
  if (!read_record(stream, &record))
    return false;
  *digest = *digest * 31 + record.id + strlen(record.name) +
            (record.high.x - record.low.x) * (record.high.y - record.low.y);
  return true;
}

static void write_varint(void) {
  unsigned bits = next_random(&seed) % 24;
  unsigned value = next_random(&seed) & ((1u << bits) - 1);
  for (; value >= 128; value >>= 7)
    put(value % 128 + 128);
  put(value);
}

static u64 run_records(u64 n) {
  while (data_size < sizeof data - 64) {
    unsigned length = 3 + next_random(&seed) % 12;
    write_varint();
    put(length);
    while (length--)
      put('a' + next_random(&seed) % 26);
    for (int coordinate = 0; coordinate < 4; ++coordinate)
      write_varint();
  }
  u64 digest = 0;
  restart_clock();
  while (n--) {
    struct stream stream = open_stream(data, data_size);
    while (digest_record(&stream, &digest))
      ;
  }
  return digest;
}

/* ---- tree: every node may have to be paged in ---- */

enum { NODES = 8191 };
static unsigned keys[NODES];

struct summary {
  u64 least, greatest, total;
};

static void summarise(size_t node, struct summary *summary, unsigned *height) {
  wait_for_input();
  *summary = (struct summary){keys[node], keys[node], keys[node]};
  *height = 1;
  for (size_t child = 2 * node + 1; child <= 2 * node + 2 && child < NODES; ++child) {
    struct summary below;
    unsigned height_below;
    summarise(child, &below, &height_below);
    summary->least = below.least < summary->least ? below.least : summary->least;
    summary->greatest = below.greatest > summary->greatest ? below.greatest : summary->greatest;
    summary->total += below.total;
    *height = height_below >= *height ? height_below + 1 : *height;
  }
}

static u64 run_tree(u64 n) {
  u64 sum = 0;
  for (size_t node = 0; node < NODES; ++node)
    keys[node] = next_random(&seed);
  while (n--) {
    struct summary summary;
    unsigned height;
    keys[n % NODES] += 1;
    summarise(0, &summary, &height);
    sum += summary.least + summary.greatest + summary.total + height;
  }
  return sum;
}

const struct workload workloads[] = {
    {"parser", run_parser}, {"records", run_records}, {"tree", run_tree}, {NULL, NULL}};
