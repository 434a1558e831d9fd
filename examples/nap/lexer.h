// Splits Nap source into tokens, and reports errors at them.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace nap {

struct Token {
  enum Kind { word, number, text, symbol, end } kind;
  std::string_view spelling;
  unsigned line;
  /// In characters, from one.
  unsigned column;
};

class Tokens {
public:
  Tokens(std::string path, std::string_view source) : path(std::move(path)) {
    unsigned line = 1, column = 1;
    if (source.starts_with("\xEF\xBB\xBF"))
      source.remove_prefix(3);
    while (!source.empty()) {
      Token token = scan(source, line, column);
      for (char c : token.spelling) {
        line += c == '\n';
        column = c == '\n' ? 1 : column + !continues_character(c);
      }
      source.remove_prefix(token.spelling.size());
      if (token.kind != Token::end)
        all.push_back(token);
    }
    all.push_back({Token::end, "", line, column});
  }

  const Token &peek(size_t ahead = 0) const { return all[std::min(next + ahead, all.size() - 1)]; }
  const Token &take() { return all[std::min(next++, all.size() - 1)]; }
  void rewind() { next = 0; }

  bool accept(std::string_view spelling) { return peek().spelling == spelling && (take(), true); }

  void expect(std::string_view spelling) {
    if (!accept(spelling))
      fail(peek(), "expected '" + std::string(spelling) + "'");
  }

  [[noreturn]] void fail(const Token &at, const std::string &message) const {
    std::fprintf(stderr, "%s:%u:%u: error: %s\n", path.c_str(), at.line, at.column,
                 message.c_str());
    std::exit(EXIT_FAILURE);
  }

private:
  static bool continues_character(char c) { return (c & 0xC0) == 0x80; }
  static bool is_word_part(unsigned char c) { return std::isalnum(c) || c == '_'; }

  /// Blanks and comments come back as `end`.
  Token scan(std::string_view rest, unsigned line, unsigned column) const {
    auto token = [&](Token::Kind kind, size_t length) {
      return Token{kind, rest.substr(0, length), line, column};
    };
    unsigned char first = rest.front();
    if (std::isspace(first))
      return token(Token::end, 1);
    if (first == '#')
      return token(Token::end, rest.find_first_of("\r\n"));
    if (is_word_part(first))
      return token(std::isdigit(first) ? Token::number : Token::word,
                   std::find_if_not(rest.begin(), rest.end(), is_word_part) - rest.begin());
    if (first == '"') {
      size_t last = rest.find_first_of("\"\n", 1);
      if (last == std::string_view::npos || rest[last] != '"')
        fail(token(Token::text, 1), "this text has no closing quote");
      return token(Token::text, last + 1);
    }
    if (std::string_view("(){},:;=<>+-*").find(first) == std::string_view::npos)
      fail(token(Token::symbol, 1), "unexpected character");
    return token(Token::symbol, rest.starts_with("==") ? 2 : 1);
  }

  std::string path;
  std::vector<Token> all;
  size_t next = 0;
};

} // namespace nap
