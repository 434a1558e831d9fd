// Awaits in everyday C++: objects by value, virtual calls and exceptions.
#include "stream.h"

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

// ---- strings: header lines split into fields ----

std::optional<std::string> read_until(stream &input, char delimiter) {
  std::string text;
  for (int c; (c = read_byte(&input)) != delimiter; text += char(c))
    if (c < 0)
      return std::nullopt;
  return text;
}

struct Header {
  std::string name, value;
};

std::optional<Header> read_header(stream &input) {
  if (peek_byte(&input) == '\n') {
    read_byte(&input);
    return std::nullopt;
  }
  std::optional<std::string> name = read_until(input, ':'), value = read_until(input, '\n');
  if (!name || !value)
    throw std::runtime_error("a header is cut short");
  return Header{std::move(*name), std::move(*value)};
}

std::vector<Header> read_message(stream &input) {
  std::vector<Header> headers;
  while (std::optional<Header> header = read_header(input))
    headers.push_back(std::move(*header));
  return headers;
}

u64 run_strings(u64 n) {
  std::string data;
  u64 seed = 1, sum = 0;
  while (data.size() < 50000) {
    for (unsigned headers = 2 + next_random(&seed) % 6; headers--;) {
      data.append(3 + next_random(&seed) % 10, 'n') += ':';
      data.append(1 + next_random(&seed) % 24, 'v') += '\n';
    }
    data += '\n';
  }
  while (n--)
    for (stream input = open_stream(data.data(), data.size()); peek_byte(&input) >= 0;)
      for (const Header &header : read_message(input))
        sum = sum * 31 + header.name.size() * header.value.size();
  return sum;
}

// ---- virtual: a query's expression, whose columns may have to be fetched ----

struct Expression {
  virtual ~Expression() = default;
  virtual u64 evaluate(const u64 *row) const = 0;
};
using Operand = std::unique_ptr<Expression>;

struct Constant final : Expression {
  u64 value;
  explicit Constant(u64 value) : value(value) {}
  u64 evaluate(const u64 *) const override { return value; }
};

struct Column final : Expression {
  size_t index;
  explicit Column(size_t index) : index(index) {}
  u64 evaluate(const u64 *row) const override {
    wait_for_input();
    return row[index];
  }
};

template <class Operation> struct Binary final : Expression {
  Operand left, right;
  Binary(Operand left, Operand right) : left(std::move(left)), right(std::move(right)) {}
  u64 evaluate(const u64 *row) const override {
    u64 first = left->evaluate(row);
    return Operation()(first, right->evaluate(row));
  }
};

constexpr size_t columns = 8;

Operand random_expression(u64 &seed, int depth) {
  unsigned choice = next_random(&seed);
  if (depth == 0 && choice % 3 == 0)
    return std::make_unique<Constant>(choice);
  if (depth == 0)
    return std::make_unique<Column>(choice / 3 % columns);
  Operand left = random_expression(seed, depth - 1), right = random_expression(seed, depth - 1);
  switch (choice % 3) {
  case 0:
    return std::make_unique<Binary<std::plus<>>>(std::move(left), std::move(right));
  case 1:
    return std::make_unique<Binary<std::multiplies<>>>(std::move(left), std::move(right));
  default:
    return std::make_unique<Binary<std::bit_xor<>>>(std::move(left), std::move(right));
  }
}

u64 run_virtual(u64 n) {
  u64 seed = 1, sum = 0;
  Operand query = random_expression(seed, 4);
  std::vector<u64> table(64 * columns);
  for (u64 &cell : table)
    cell = next_random(&seed);
  while (n--)
    for (size_t row = 0; row < table.size(); row += columns)
      sum += query->evaluate(&table[row]);
  return sum;
}

// ---- exception: thrown after a suspension, through frames that have destructors ----

u64 cleanups;

struct Guard {
  ~Guard() { ++cleanups; }
};

NOINLINE u64 fail_below(u64 depth) {
  Guard guard;
  if (depth > 1)
    return fail_below(depth - 1) + 1;
  give_way();
  throw std::runtime_error("failed");
}

u64 run_exception(u64 n) {
  u64 caught = 0;
  while (n--) {
    try {
      fail_below(workload_size);
    } catch (const std::runtime_error &) {
      ++caught;
    }
  }
  return caught + cleanups;
}

} // namespace

const workload workloads[] = {{"strings", run_strings},
                              {"virtual", run_virtual},
                              {"exception", run_exception},
                              {nullptr, nullptr}};
