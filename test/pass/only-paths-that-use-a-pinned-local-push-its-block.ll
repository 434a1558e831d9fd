; RUN: %opt -passes='lull<form=general>' -S %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

declare void @fill(ptr) "lull-async"

; CHECK-LABEL: define void @two_rare_paths
; CHECK-NOT:     @lull_pin_v1
; CHECK:       {{^}}left:
; CHECK:         call ptr @lull_pin_v1(i32 96,
; CHECK:       {{^}}right:
; CHECK:         call ptr @lull_pin_v1(i32 96,
; CHECK:         call void @lull_unpin_v1(
; CHECK:       {{^}}done:
; CHECK-NEXT:    ret void
define void @two_rare_paths(i32 %which) {
entry:
  %buffer = alloca [80 x i8]
  %inside = getelementptr inbounds i8, ptr %buffer, i64 8
  switch i32 %which, label %done [ i32 1, label %left
                                   i32 2, label %right ]
left:
  call void @fill(ptr %buffer)
  br label %done
right:
  call void @fill(ptr %inside)
  br label %done
done:
  ret void
}
