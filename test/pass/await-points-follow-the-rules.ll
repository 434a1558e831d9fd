; Which functions are lowered, by each rule, and which are left alone.
; RUN: %opt -passes=lull -pass-remarks=lull -disable-output %s 2>&1 | sort | FileCheck %s --implicit-check-not=lowered
; RUN: %opt -passes='lull<calls=all>' -pass-remarks=lull -disable-output %s 2>&1 | sort \
; RUN:   | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not=lowered
target triple = "x86_64-unknown-linux-gnu"

declare i32 @lull_sleep(i64)
declare void @marked() "lull-async"
declare void @unmarked()
declare i64 @strlen(ptr)
declare void @_ZSt20__throw_length_errorPKc(ptr)
declare void @lull_task_drop(ptr)

@alias = alias void (), ptr @a_runtime
@taken = global ptr @f_address_taken

; CHECK: lowered 'a_runtime'
define void @a_runtime() {
  call i32 @lull_sleep(i64 1)
  ret void
}

; CHECK: lowered 'b_marked_callee'
define void @b_marked_callee() {
  call void @marked()
  ret void
}

; CHECK: lowered 'c_marked_call'
define void @c_marked_call() {
  call void @unmarked() "lull-async"
  ret void
}

; CHECK: lowered 'd_through_alias'
define void @d_through_alias() {
  call void @alias()
  ret void
}

; CHECK: lowered 'e_marked_caller'
define void @e_marked_caller(ptr %callee) "lull-async" {
  call void %callee(float 0.0)
  ret void
}

; CHECK: lowered 'f_address_taken'
define i16 @f_address_taken(i16 %x) {
  call void @b_marked_callee()
  ret i16 %x
}

; CHECK: lowered 'g_same_type'
define void @g_same_type(ptr %callee) {
  call i16 %callee(i16 1)
  ret void
}

; ALL: lowered 'h_other_type'
define void @h_other_type(ptr %callee) {
  call i8 %callee(i8 1)
  ret void
}

; ALL: lowered 'i_external'
define void @i_external() {
  call void @unmarked()
  ret void
}

define void @j_harmless(ptr %p) {
  call i64 @strlen(ptr %p)
  call void @_ZSt20__throw_length_errorPKc(ptr %p)
  call void @lull_task_drop(ptr %p)
  call void @k_marked_but_never_waits()
  ret void
}

define void @k_marked_but_never_waits() "lull-async" {
  ret void
}
