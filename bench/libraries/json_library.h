#pragma once

#include <cstddef>
#include <functional>
#include <string>

/// Parses `text`, calling `on_object` after each object. Then it edits a copy, turns the edit into
/// a patch, applies that, and returns the sizes of the result as JSON and as CBOR.
std::size_t rework_json(const std::string &text, const std::function<void()> &on_object);
