; From the start of the body to its return, a complete future meets no call, store or allocation.
; RUN: %opt -passes=lull -S %s | FileCheck %s
; RUN: %opt -passes='lull<form=general>' -S %s | FileCheck %s --check-prefix=GENERAL
target triple = "x86_64-unknown-linux-gnu"

declare i32 @lull_await(ptr)

; CHECK-LABEL: define internal { i64, i32 } @read_when_ready(ptr %future, ptr %slot)
; CHECK-NEXT:  {{^[a-z.]+}}:
; CHECK-NEXT:    %future.state = load i64, ptr %future
; CHECK-NEXT:    [[PENDING:%.*]] = icmp ne i64 %future.state, 1
; CHECK-NEXT:    br i1 [[PENDING]], label %pending, label %after.await
; CHECK-EMPTY:
; CHECK-NEXT:  after.await:
; CHECK-NEXT:    %value = load i64, ptr %slot
; CHECK-NEXT:    insertvalue
; CHECK-NEXT:    insertvalue {{.*}}, i32 0, 1
; CHECK-NEXT:    ret
; CHECK:       pending:
; CHECK-NEXT:    call i32 @lull_begin_await_v1(ptr %future)

; GENERAL-LABEL: define internal { i64, i32 } @read_when_ready(ptr %future, ptr %slot, ptr %frame)
; GENERAL:       entry:
; GENERAL-NEXT:    %future.state = load i64, ptr %future
; GENERAL-NEXT:    [[PENDING:%.*]] = icmp ne i64 %future.state, 1
; GENERAL-NEXT:    br i1 [[PENDING]], label %pending, label %after.await
; GENERAL-EMPTY:
; GENERAL-NEXT:  after.await:
; GENERAL-NOT:     {{call|store}}
; GENERAL:         ret
define internal i64 @read_when_ready(ptr %future, ptr %slot) {
entry:
  call i32 @lull_await(ptr %future)
  %value = load i64, ptr %slot
  ret i64 %value
}

define i64 @caller(ptr %future, ptr %slot) {
  %value = call i64 @read_when_ready(ptr %future, ptr %slot)
  %next = add i64 %value, 1
  ret i64 %next
}
