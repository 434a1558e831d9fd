/* Makes Duktape throw C++ exceptions where it would call longjmp. Debian's duk_config.h undefines
 * the option, so -D cannot set it: compile duktape.c as C++ with `-include use_exceptions.h`. */
#define DUK_COMPILING_DUKTAPE
#include <duk_config.h>

#include <stdexcept>
#define DUK_USE_CPP_EXCEPTIONS
