// An inlined function's mark stays on its indirect calls. A mark neither keeps a function alive nor
// counts as taking its address, and other annotations are left alone.
// RUN: %cc -O2 -S -emit-llvm -Rpass=lull %s -o - 2>%t.remarks | FileCheck %s --implicit-check-not=unused
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=lowered < %t.remarks
// CHECK: @llvm.global.annotations = appending global [1 x
// REMARK: lowered 'outer'
#include <lull/lull.h>

LULL_ASYNC static inline long inner(long (*callback)(void)) { return callback() + 1; }
LULL_ASYNC char marked(char);
LULL_ASYNC static inline int unused(void) { return lull_yield(); }

long outer(long (*callback)(void)) { return inner(callback) * 2; }

__attribute__((annotate("other"))) char same_type_as_marked(char (*callback)(char)) {
  return (char)(callback('a') + 1);
}
