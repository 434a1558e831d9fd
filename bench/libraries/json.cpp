// nlohmann/json reworks a document, with a parser callback that awaits.
#include "../wide/input.h"
#include "json_library.h"

static u64 run_json(u64 n) {
  std::string text = "[";
  u64 seed = 1, sum = 0;
  for (int id = 0; id < 500; ++id)
    text += R"({"id": )" + std::to_string(id) + R"(, "name": "caf\u00e9 )" +
            std::to_string(next_random(&seed)) + R"(", "score": )" +
            std::to_string(next_random(&seed) / 1e6) + R"(, "tags": ["new", true, null]},)";
  text.back() = ']';
  restart_clock();
  while (n--)
    sum += rework_json(text, wait_for_input);
  return sum;
}

const workload workloads[] = {{"json", run_json}, {nullptr, nullptr}};
