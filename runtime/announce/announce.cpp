// Goes into everything that links the shared runtime. That runtime may have been loaded for a C
// program, before any library brought an unwinder, and then cannot see one by itself.
#include "core/unwinder.h"

#include <dlfcn.h>

// So that a static link, which needs neither, is not warned about them.
#pragma weak dladdr
#pragma weak dlopen

/// The process goes on using the function after this library is closed.
static void keep_loaded(void *function) {
  Dl_info library;
  if (function && dladdr && dlopen && dladdr(function, &library))
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/// The link names it with --undefined. It is hidden, so each library gets its own.
extern "C" [[gnu::constructor(102)]] void lull_announce() {
  lull::rt::Unwinder added = lull::rt::publish_unwinder();
  keep_loaded(added.personality);
  keep_loaded(added.rethrow);
  keep_loaded(added.exception_state);
}
