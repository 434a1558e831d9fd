// Prints users' text so that it stays text, and names the kinds of wait.
#include "inspect/text.h"

#include "inspect/names.h"

#include <string.h>

using namespace lull::rt;

namespace {

constexpr uint32_t replacement = 0xfffd;

/// Reads one character, and moves past at least one byte.
uint32_t decode(const char *&text, const char *end) {
  uint32_t code = uint8_t(*text++);
  int length = __builtin_clz(~(code << 24));
  if (length == 0)
    return code;
  if (length == 1 || length > 4)
    return replacement;
  code &= 0x7fU >> length;
  for (int i = 1; i < length; ++i) {
    if (text == end || (*text & 0xc0) != 0x80)
      return replacement;
    code = code << 6 | (*text++ & 0x3f);
  }
  constexpr uint32_t smallest_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
  bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code < smallest_of_length[length] || code > 0x10ffff || is_surrogate ? replacement : code;
}

} // namespace

[[gnu::cold]] void lull::rt::print_quoted(FILE *out, const char *text, size_t length) {
  fputc('"', out);
  for (const char *end = text + length; text != end;) {
    const char *start = text;
    uint32_t code = decode(text, end);
    if (code == '"' || code == '\\')
      fprintf(out, "\\%c", int(code));
    else if (code < ' ' || (code >= 0x7f && code < 0xa0) || code == replacement)
      fprintf(out, "\\u%04x", code);
    else
      fwrite(start, 1, text - start, out);
  }
  fputc('"', out);
}

[[gnu::cold]] void lull::rt::print_task(FILE *out, const Task *task) {
  if (task == &thread().outside)
    fputs("code outside any task", out);
  else
    fprintf(out, "task %p", static_cast<const void *>(task));
  if (Name *name = name_of(task)) {
    fputc(' ', out);
    print_quoted(out, name->text(), strlen(name->text()));
  }
}

[[gnu::cold]] const char *lull::rt::describe(Wait wait) {
  switch (wait) {
  case Wait::yield:
  case Wait::decided:
    return "ready";
  case Wait::unstarted:
    return "not started";
  case Wait::finished:
  case Wait::unused:
    return "finished";
  case Wait::future:
    return "waiting for a future";
  case Wait::task:
    return "waiting for a task";
  case Wait::group:
    return "waiting for a group";
  case Wait::park:
    return "waiting on a park";
  case Wait::mutex:
    return "waiting for a mutex";
  case Wait::semaphore:
    return "waiting for a semaphore";
  case Wait::channel_send:
    return "waiting to send";
  case Wait::channel_recv:
    return "waiting to receive";
  case Wait::timer:
    return "sleeping";
  case Wait::descriptor:
    return "waiting for a descriptor";
  case Wait::blocking_call:
    return "waiting for a blocking call";
  case Wait::any:
  case Wait::count:
    break;
  }
  return "waiting for one of several";
}
