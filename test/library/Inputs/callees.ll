; What the builder's test spawns.
%wide = type { i8, i128, <8 x double> }

declare i32 @lull_yield()
declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)

define internal fastcc %wide @widen(i8 signext %small, i128 %large, double %real) {
  call i32 @lull_yield()
  %lanes = insertelement <8 x double> zeroinitializer, double %real, i32 7
  %doubled = shl i128 %large, 1
  %one = insertvalue %wide poison, i8 %small, 0
  %two = insertvalue %wide %one, i128 %doubled, 1
  %all = insertvalue %wide %two, <8 x double> %lanes, 2
  ret %wide %all
}

define i64 @read_copy(ptr byval([4 x i64]) %numbers) {
  call i32 @lull_yield()
  %first = load i64, ptr %numbers
  ret i64 %first
}

define i64 @say(ptr %text) {
  call i32 @lull_yield()
  call i32 @puts(ptr %text)
  ret i64 5
}
@say_pointer = global ptr @say

@discarded = constant [14 x i8] c"discarded %s\0A\00"
define void @discard(ptr %text) {
  call i32 (ptr, ...) @printf(ptr @discarded, ptr %text)
  ret void
}
