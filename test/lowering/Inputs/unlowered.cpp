// Built without the plugin: frames that catch, or that a longjmp returns to.
#include <csetjmp>

static std::jmp_buf *innermost;

extern "C" int catch_int(void (*function)(int), int argument) {
  try {
    function(argument);
    return 0;
  } catch (int code) {
    return code;
  }
}

extern "C" int protect(void (*function)(int), int argument) {
  std::jmp_buf escape;
  innermost = &escape;
  int code = setjmp(escape);
  if (code == 0)
    function(argument);
  return code;
}

extern "C" void escape(int code) { std::longjmp(*innermost, code); }

extern "C" void pass_through(void (*function)(int), int argument) {
  function(argument);
  __asm__ volatile("");
}
