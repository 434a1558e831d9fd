// Instantiates nlohmann/json's parser, patcher and writers in one object file.
#include "json_library.h"

#include <nlohmann/json.hpp>

std::size_t rework_json(const std::string &text, const std::function<void()> &on_object) {
  using nlohmann::json;
  const json rows = json::parse(text, [&](int, json::parse_event_t event, json &) {
    if (event == json::parse_event_t::object_end)
      on_object();
    return true;
  });
  json edited = rows;
  for (json &row : edited)
    row["tags"].push_back(row["id"]);
  const json patched = rows.patch(json::diff(rows, edited));
  return patched.dump().size() + json::to_cbor(patched).size();
}
