#include "library.h"

extern "C" int catch_later(int code) {
  try {
    return fail_later(code);
  } catch (int caught) {
    return lull_yield() + caught;
  }
}
