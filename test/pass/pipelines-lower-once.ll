; Every pipeline lowers, a second run changes nothing, and the passes print as they parse.
; RUN: %opt -passes='default<O0>' -S %s | FileCheck %s
; RUN: %opt -passes='default<O3>' -S %s | FileCheck %s
; RUN: %opt -passes='lto<O2>' -S %s | FileCheck %s
; RUN: %opt -passes='verify<lull>,lull' -S %s | FileCheck %s
; RUN: %opt -passes='lull,verify<lull>' -S < %s > %t.once
; RUN: %opt -passes='lull,lull<calls=all>' -S < %s | diff %t.once -
; RUN: opt -load-pass-plugin %plugin -passes='lull<strict;calls=all;context=call>,verify<lull>' \
; RUN:   -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=PRINTED
; RUN: not %opt -passes='lull<fast>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; RUN: %opt -passes='lull<context=call>' -S %s | FileCheck %s --check-prefix=CONTEXT --implicit-check-not=thread_local

; CHECK: define {{.*}}@twice(i32 %x)
; CHECK-NOT: call i32 @lull_yield
; CHECK: @lull_call_blocking_v1
; PRINTED: lull<strict;calls=all;context=call>,verify<lull>
; UNKNOWN: lull: unknown parameter 'fast'; the parameters are strict,
; CONTEXT: call {{.*}}@lull_context_v1()
target triple = "x86_64-unknown-linux-gnu"

declare i32 @lull_yield()

define i32 @twice(i32 %x) noinline optnone {
  call i32 @lull_yield()
  %y = add i32 %x, %x
  ret i32 %y
}
