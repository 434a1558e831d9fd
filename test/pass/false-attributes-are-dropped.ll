; A suspending call returns, with a meaningless value. Only what the ABI needs stays.
; RUN: %opt -passes=lull -S %s | FileCheck %s --implicit-check-not='{{ noundef| returned | noalias| noreturn|range\(| mustprogress}}'
target triple = "x86_64-unknown-linux-gnu"

; CHECK: declare signext i8 @narrow(ptr byval(i64) align 8, i16 zeroext)
declare noundef signext range(i8 0, 2) i8 @narrow(ptr noundef byval(i64) align 8, i16 noundef zeroext) "lull-async"
; CHECK: declare void @fail()
declare void @fail() noreturn "lull-async"

; CHECK: define ptr @same(ptr %p)
; CHECK: call signext i8 @narrow(ptr byval(i64) align 8 %p, i16 zeroext 1)
define noundef nonnull ptr @same(ptr noalias noundef returned %p) mustprogress {
  %bit = call noundef signext range(i8 0, 2) i8 @narrow(ptr noundef byval(i64) align 8 %p, i16 noundef zeroext 1)
  %bad = icmp eq i8 %bit, 0
  br i1 %bad, label %failed, label %done
failed:
  call void @fail() noreturn
  unreachable
done:
  ret ptr %p
}
