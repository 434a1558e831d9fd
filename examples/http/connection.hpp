// One HTTP connection: reads requests and writes replies, in blocking style.
//
// Replies gather until the next read, so pipelined requests share one write. Each request has one
// deadline for all its reads, so a client cannot hold the connection by sending slowly.
#pragma once

#include "request.hpp"

#include <lull/lull.hpp>

#include <cstring>

namespace http {

class Connection {
public:
  Connection(lull::Socket socket, lull::Clock::duration patience)
      : socket(std::move(socket)), patience(patience) {}

  /// Waits for the first byte of a request. False if the client has finished. Throws lull::TimedOut
  /// if it stays idle. Flush first, unless there is input.
  bool await_request() {
    if (!has_input()) {
      begin = 0;
      end = socket.read(input, patience);
    }
    deadline.reset();
    return has_input();
  }

  /// Throws a Refusal for a request that is wrong, too long, too slow or cut short.
  void read(Request &request) {
    request.method.clear();
    line_budget = longest_head;
    std::string_view line;
    while ((line = read_line(target_too_long)).empty())
      continue;
    request.start(line);
    while (!(line = read_line(head_too_long)).empty())
      request.add(Field(line));
    request.end_head();

    if (request.expects_continue && !has_input())
      output += "HTTP/1.1 100 Continue\r\n\r\n";
    if (request.is_chunked)
      read_chunks(request.body);
    else if (request.length > 0)
      read_bytes(request.body, request.length);
  }

  /// `fields` are whole lines. The reply to HEAD has no body.
  void reply(const Request &request, std::string_view status, std::string_view fields,
             std::string_view body) {
    char digits[20];
    char *digits_end = std::to_chars(digits, std::end(digits), body.size()).ptr;
    queue("HTTP/1.1 "sv, status, "\r\nContent-Type: text/plain\r\nContent-Length: "sv,
          std::string_view(digits, digits_end), "\r\n"sv, fields,
          !request.keeps_alive() ? "Connection: close\r\n\r\n"sv
          : request.is_http_1_0  ? "Connection: keep-alive\r\n\r\n"sv
                                 : "\r\n"sv,
          request.method == "HEAD"sv ? ""sv : body);
    if (output.size() > most_gathered)
      flush();
  }

  /// Sends the last reply. Closing with input unread would reset the connection and might destroy
  /// that reply, so this reads on for a moment.
  void finish() {
    flush();
    socket.shutdown();
    lull::Wait limit = std::min<lull::Clock::duration>(patience, std::chrono::seconds(1));
    while (!limit.expired() && socket.read(input, limit) > 0)
      continue;
  }

  /// Whether a part of the next request has been read.
  bool has_input() const { return begin < end; }

  void flush() {
    if (output.empty())
      return;
    socket.write_all(output, patience);
    output.clear();
    if (output.capacity() > 4 * most_gathered)
      output.shrink_to_fit();
  }

private:
  static constexpr size_t most_gathered = 16384;

  /// Inline, so that literal parts are copied with known sizes.
  [[gnu::always_inline]] void queue(std::same_as<std::string_view> auto... parts) {
    size_t used = output.size();
    output.resize(used + (parts.size() + ...));
    char *next = output.data() + used;
    ((next += parts.copy(next, parts.size())), ...);
  }

  std::string_view unread() const { return {input + begin, end - begin}; }

  [[gnu::noinline]] void read_more() {
    flush();
    std::memmove(input, input + begin, end - begin);
    end -= std::exchange(begin, 0);
    if (!deadline)
      deadline = patience;
    require(!deadline->expired(), too_slow);
    try {
      size_t size = socket.read(input + end, sizeof input - end, *deadline);
      require(size > 0);
      end += size;
    } catch (const lull::TimedOut &) {
      refuse(too_slow);
    }
  }

  /// The line, without its CRLF, is valid until the next read.
  std::string_view read_line(Refusal if_too_long) {
    size_t length = 0;
    for (size_t searched = 0; (length = unread().find('\n', searched)) == std::string_view::npos;) {
      searched = end - begin;
      require(searched < line_budget, if_too_long);
      read_more();
    }
    require(length < line_budget, if_too_long);
    std::string_view line = unread().substr(0, length);
    require(line.ends_with('\r'));
    line.remove_suffix(1);
    begin += length + 1;
    line_budget -= length + 1;
    return line;
  }

  void read_bytes(std::string &body, size_t count) {
    for (;; read_more()) {
      std::string_view part = unread().substr(0, count);
      body += part;
      begin += part.size();
      if ((count -= part.size()) == 0)
        return;
    }
  }

  void read_chunks(std::string &body) {
    for (;;) {
      line_budget = longest_head;
      size_t size = parse_chunk_size(read_line(bad_request));
      if (size == 0)
        break;
      require(size <= longest_body - body.size(), body_too_long);
      read_bytes(body, size);
      require(read_line(bad_request).empty());
    }
    for (std::string_view line; !(line = read_line(head_too_long)).empty();)
      Field trailer(line);
  }

  lull::Socket socket;
  lull::Clock::duration patience;
  std::optional<lull::Wait> deadline;
  std::string output;
  /// `input[begin, end)` is unread.
  size_t begin = 0, end = 0;
  /// What the lines of this head may still take.
  size_t line_budget = 0;
  char input[longest_head];
};

} // namespace http
