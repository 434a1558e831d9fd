// Parses the head of an HTTP/1.1 request (RFC 9112) a line at a time. It does no I/O, keeps no
// pointer into its input, and refuses whatever two parsers might frame differently.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace http {

using namespace std::string_view_literals;

constexpr size_t longest_head = 8192;
constexpr size_t longest_body = size_t{1} << 20;

/// Thrown for a request after which the connection cannot go on.
struct Refusal {
  std::string_view status;
};

constexpr Refusal bad_request{"400 Bad Request"};
constexpr Refusal too_slow{"408 Request Timeout"};
constexpr Refusal body_too_long{"413 Content Too Large"};
constexpr Refusal target_too_long{"414 URI Too Long"};
constexpr Refusal unknown_expectation{"417 Expectation Failed"};
constexpr Refusal head_too_long{"431 Request Header Fields Too Large"};
constexpr Refusal unknown_coding{"501 Not Implemented"};
constexpr Refusal unknown_version{"505 HTTP Version Not Supported"};

[[noreturn]] inline void refuse(Refusal refusal) { throw Refusal{refusal}; }

inline void require(bool condition, Refusal otherwise = bad_request) {
  if (!condition)
    refuse(otherwise);
}

inline bool is_token(std::string_view text) {
  static constexpr std::array<bool, 256> allowed = [] {
    std::array<bool, 256> table{};
    for (unsigned c = '!'; c <= '~'; ++c)
      table[c] = "\"(),/:;<=>?@[\\]{}"sv.find(char(c)) == std::string_view::npos;
    return table;
  }();
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) { return allowed[c]; });
}

/// Whether it has no control character but tabs.
inline bool is_text(std::string_view text) {
  return std::ranges::all_of(text,
                             [](unsigned char c) { return (c >= ' ' && c != 0x7f) || c == '\t'; });
}

inline bool equals_ignoring_case(std::string_view text, std::string_view lower) {
  return std::ranges::equal(text, lower, {},
                            [](char c) { return c >= 'A' && c <= 'Z' ? char(c | 0x20) : c; });
}

inline std::string_view trimmed(std::string_view text) {
  auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_blank(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back()))
    text.remove_suffix(1);
  return text;
}

/// Takes the text up to the separator, or all of it, off the front of `rest`.
inline std::string_view take_until(std::string_view &rest, char separator) {
  std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
  return taken;
}

inline size_t parse_length(std::string_view digits, int base) {
  size_t length = 0;
  auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), length, base);
  require(!digits.empty() && end == digits.data() + digits.size());
  require(error == std::errc() && length <= longest_body, body_too_long);
  return length;
}

inline size_t parse_chunk_size(std::string_view line) {
  std::string_view digits = line.substr(0, line.find_first_of("; \t"));
  std::string_view extensions = trimmed(line.substr(digits.size()));
  require(is_text(extensions) && (extensions.empty() || extensions.front() == ';'));
  return parse_length(digits, 16);
}

struct Field {
  explicit Field(std::string_view line) {
    size_t colon = line.find(':');
    require(colon != std::string_view::npos);
    name = line.substr(0, colon);
    value = trimmed(line.substr(colon + 1));
    require(is_token(name) && is_text(value));
  }

  std::string_view name, value;
};

/// What the head says about the body and the connection.
struct Framing {
  size_t length = 0;
  bool has_length = false;
  bool is_chunked = false;
  bool is_http_1_0 = false;
  bool has_host = false;
  bool expects_continue = false;
  bool asks_to_close = false;
  bool asks_to_keep = false;

  bool keeps_alive() const { return !asks_to_close && (!is_http_1_0 || asks_to_keep); }
};

struct Request : Framing {
  /// Begins a new request. The strings keep their room.
  void start(std::string_view line) {
    static_cast<Framing &>(*this) = {};
    std::string_view new_method = take_until(line, ' ');
    std::string_view target = take_until(line, ' ');
    require(is_token(new_method) && !target.empty() &&
            std::ranges::all_of(target, [](char c) { return c > ' ' && c < 0x7f; }));
    method = new_method;
    auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    require(line.size() == 8 && line.starts_with("HTTP/") && is_digit(line[5]) && line[6] == '.' &&
            is_digit(line[7]));
    require(line[5] == '1', unknown_version);
    is_http_1_0 = line[7] == '0';
    path = path_of(target);
  }

  void add(Field field) {
    if (equals_ignoring_case(field.name, "host")) {
      require(!std::exchange(has_host, true));
    } else if (equals_ignoring_case(field.name, "content-length")) {
      require(!std::exchange(has_length, true));
      length = parse_length(field.value, 10);
    } else if (equals_ignoring_case(field.name, "transfer-encoding")) {
      require(!std::exchange(is_chunked, true));
      require(equals_ignoring_case(field.value, "chunked"), unknown_coding);
    } else if (equals_ignoring_case(field.name, "expect") && !is_http_1_0) {
      require(equals_ignoring_case(field.value, "100-continue"), unknown_expectation);
      expects_continue = true;
    } else if (equals_ignoring_case(field.name, "connection")) {
      while (!field.value.empty()) {
        std::string_view option = trimmed(take_until(field.value, ','));
        asks_to_close |= equals_ignoring_case(option, "close");
        asks_to_keep |= equals_ignoring_case(option, "keep-alive");
      }
    }
  }

  void end_head() const {
    require(has_host || is_http_1_0);
    require(!is_chunked || (!has_length && !is_http_1_0));
  }

  std::string method, path, body;

private:
  static std::string_view path_of(std::string_view target) {
    target = take_until(target, '?');
    size_t scheme_end = target.starts_with('/') ? std::string_view::npos : target.find("://");
    if (scheme_end == std::string_view::npos)
      return target;
    size_t start = target.find('/', scheme_end + 3);
    return start == std::string_view::npos ? "/" : target.substr(start);
  }
};

} // namespace http
