// Nap: a small language with tasks, parks and channels.
//
//   function   = "fn" NAME "(" [NAME ":" type {"," NAME ":" type}] ")" block
//   type       = "int" | "task" | "channel" | "park" | "waker"
//   block      = "{" {statement} "}"
//   statement  = ["let"] NAME "=" expression ";" | "return" expression ";" | expression ";"
//              | "if" expression block ["else" block] | "while" expression block
//              | "print" (TEXT | expression) {"," (TEXT | expression)} ";"
//              | "yield" ";" | "sleep" expression ";" | "for" NAME "in" expression block
//   expression = operand {("*" | "+" | "-" | "<" | ">" | "==") operand}
//   operand    = NUMBER | NAME | call | "(" expression ")" | "spawn" call | "await" operand
//   call       = NAME "(" [expression {"," expression}] ")"
//
// Functions return an int. The built-in ones are channel(capacity), send(channel, int),
// close(channel), park(), waker(park), wake(waker), cancel(task) and drop(handle). As in C, the
// program releases each handle once: with `drop`, or for a park by awaiting it.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace nap {

/// Fills the module, whose name is the source's path. On an error it prints the place and exits.
void compile(llvm::StringRef source, llvm::Module &module);

} // namespace nap
