; A frame is a 16-byte header, a state if there are several, and what is live, rounded up to 16.
; RUN: %opt -passes=lull -pass-remarks=lull -disable-output %s 2>&1 | FileCheck %s
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i32 @lull_yield()
declare i64 @make()
declare void @use(...)
declare void @fill(ptr) "lull-async"
declare void @borrow(ptr nocapture)

; CHECK: 'nothing_live': states: 1, frame bytes: 16, pinned bytes: 0
define void @nothing_live(i64 %dead) {
  call void (...) @use(i64 %dead)
  call i32 @lull_yield()
  call void (...) @use()
  ret void
}

; CHECK: 'result_returned': states: 0, frame bytes: 0, pinned bytes: 0, form: frameless
define i32 @result_returned() {
  %status = call i32 @lull_yield()
  ret i32 %status
}

; CHECK: 'two_live': states: 1, frame bytes: 32, pinned bytes: 0
define void @two_live(i64 %a, ptr %b) {
  call i32 @lull_yield()
  call void (...) @use(i64 %a, ptr %b)
  ret void
}

; CHECK: 'slot_is_shared': states: 3, frame bytes: 32, pinned bytes: 0
define void @slot_is_shared(ptr %a, i32 %narrow) {
  call i32 @lull_yield()
  call void (...) @use(ptr %a, i32 %narrow)
  %b = call i64 @make()
  call i32 @lull_yield()
  call void (...) @use(i64 %b)
  %c = call i64 @make()
  call i32 @lull_yield()
  call void (...) @use(i64 %c)
  ret void
}

; CHECK: 'offsets_are_recomputed': states: 1, frame bytes: 32, pinned bytes: 0
define void @offsets_are_recomputed(ptr %base) {
  %a = getelementptr i8, ptr %base, i64 8
  %b = getelementptr i8, ptr %base, i64 16
  %c = getelementptr i8, ptr %a, i64 24
  call i32 @lull_yield()
  call void (...) @use(ptr %a, ptr %b, ptr %c)
  ret void
}

; CHECK: 'local_between_awaits': states: 2, frame bytes: 32, pinned bytes: 0
define void @local_between_awaits() {
  %buffer = alloca [4096 x i8]
  call i32 @lull_yield()
  call void @llvm.lifetime.start.p0(i64 4096, ptr %buffer)
  call void (...) @use(ptr %buffer)
  call void @llvm.lifetime.end.p0(i64 4096, ptr %buffer)
  call i32 @lull_yield()
  call void (...) @use()
  ret void
}

; CHECK: 'small_local_moves': states: 1, frame bytes: 48, pinned bytes: 0
define void @small_local_moves() {
  %cells = alloca [4 x i64]
  call void @borrow(ptr %cells)
  call i32 @lull_yield()
  call void @borrow(ptr %cells)
  ret void
}

; CHECK: 'large_local_is_not_copied': states: 1, frame bytes: 32, pinned bytes: 1040
define void @large_local_is_not_copied() {
  %cells = alloca [1024 x i8]
  call void @borrow(ptr %cells)
  call i32 @lull_yield()
  call void @borrow(ptr %cells)
  ret void
}

; CHECK: 'pinned_locals_share': states: 2, frame bytes: 32, pinned bytes: 272
define void @pinned_locals_share() {
  %first = alloca [256 x i8]
  %second = alloca [200 x i8]
  call void @llvm.lifetime.start.p0(i64 256, ptr %first)
  call void @fill(ptr nocapture %first)
  call void @llvm.lifetime.end.p0(i64 256, ptr %first)
  call void @llvm.lifetime.start.p0(i64 200, ptr %second)
  call void @fill(ptr %second)
  call void @llvm.lifetime.end.p0(i64 200, ptr %second)
  ret void
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
