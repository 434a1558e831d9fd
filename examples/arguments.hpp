// Reads a number from the command line.
#pragma once

#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>

inline unsigned number_between(const char *name, std::string_view text, unsigned least,
                               unsigned most) {
  unsigned value = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least || value > most)
    throw std::invalid_argument(std::string(name) + " must be a number from " +
                                std::to_string(least) + " to " + std::to_string(most) + ", not '" +
                                std::string(text) + "'");
  return value;
}
