; Phis that swap, a switch with repeated edges, first-class aggregates and a long chain of musttail
; calls all keep their meaning around await points.
; RUN: %cc -O0 %s -w -o %t && %t | %check-output
; RUN: %cc -O2 %s -w -o %t && %t | %check-output
; RUN: %cc -O2 %general %s -w -o %t && %t | %check-output
; OUT: task 1: 101 102 1 102, bounced 125000250001
; OUT: task 2: 101 102 1 103, bounced 125000250002

@format = private constant [40 x i8] c"task %d: %lld %lld %d %g, bounced %lld\0A\00"

%record = type { i64, [2 x i64], i1, double }

define internal %record @shuffle(i64 %seed) noinline {
entry:
  %start = insertvalue %record zeroinitializer, i64 %seed, 0
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %join ]
  %a = phi i64 [ %seed, %entry ], [ %b, %join ]
  %b = phi i64 [ 100, %entry ], [ %mixed, %join ]
  %odd = trunc i32 %turn to i1
  switch i32 %turn, label %wait [ i32 1, label %join
                                  i32 4, label %join
                                  i32 2, label %wait_twice ]
wait_twice:
  call i32 @lull_yield()
  br label %wait
wait:
  %bonus = phi i64 [ 1, %loop ], [ %b, %wait_twice ]
  %status = call i32 @lull_yield()
  %wide = sext i32 %status to i64
  %partial = add i64 %a, %bonus
  %sum = add i64 %partial, %wide
  br label %join
join:
  %mixed = phi i64 [ %a, %loop ], [ %a, %loop ], [ %sum, %wait ]
  %next = add i32 %turn, 1
  %again = icmp ult i32 %next, 6
  br i1 %again, label %loop, label %done
done:
  %with_a = insertvalue %record %start, i64 %a, 1, 0
  %with_b = insertvalue %record %with_a, i64 %mixed, 1, 1
  call i32 @lull_yield()
  %with_flag = insertvalue %record %with_b, i1 %odd, 2
  %real = sitofp i64 %b to double
  %whole = insertvalue %record %with_flag, double %real, 3
  ret %record %whole
}

; A million calls deep, which fits no stack unless each one replaces its caller.
define internal i64 @ping(i64 %left, i64 %total) noinline {
entry:
  %low = and i64 %left, 524287
  %pause = icmp eq i64 %low, 0
  br i1 %pause, label %wait, label %bounce
wait:
  call i32 @lull_yield()
  br label %bounce
bounce:
  %more = add i64 %total, %left
  %result = musttail call i64 @pong(i64 %left, i64 %more)
  ret i64 %result
}

define internal i64 @pong(i64 %left, i64 %total) noinline {
entry:
  %finished = icmp eq i64 %left, 0
  br i1 %finished, label %done, label %bounce
bounce:
  %fewer = sub i64 %left, 1
  %result = musttail call i64 @ping(i64 %fewer, i64 %total)
  ret i64 %result
done:
  ret i64 %total
}

define internal void @work(i32 %id) {
  %seed = zext i32 %id to i64
  %got = call %record @shuffle(i64 %seed)
  %bounced = call i64 @ping(i64 500000, i64 %seed)
  %a = extractvalue %record %got, 1, 0
  %b = extractvalue %record %got, 1, 1
  %flag = extractvalue %record %got, 2
  %flag.wide = zext i1 %flag to i32
  %real = extractvalue %record %got, 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %id, i64 %a, i64 %b, i32 %flag.wide, double %real, i64 %bounced)
  ret void
}

@running = internal global i32 2

; Overwrites the native stack that a suspended task has left.
define internal void @scribble() noinline {
  %junk = alloca [32768 x i8], align 16
  call void @llvm.memset.p0.i64(ptr %junk, i8 -91, i64 32768, i1 true)
  ret void
}

define internal ptr @worker(ptr %argument) {
  %id = ptrtoint ptr %argument to i32
  call void @work(i32 %id)
  %before = load i32, ptr @running
  %after = sub i32 %before, 1
  store i32 %after, ptr @running
  ret ptr null
}

define internal ptr @root(ptr %unused) {
entry:
  %first = call ptr @lull_spawn(ptr @worker, ptr inttoptr (i64 1 to ptr))
  call void @lull_task_drop(ptr %first)
  %second = call ptr @lull_spawn(ptr @worker, ptr inttoptr (i64 2 to ptr))
  call void @lull_task_drop(ptr %second)
  br label %turn
turn:
  call void @scribble()
  call i32 @lull_yield()
  %left = load i32, ptr @running
  %finished = icmp eq i32 %left, 0
  br i1 %finished, label %done, label %turn
done:
  ret ptr null
}

define i32 @main() {
  call ptr @lull_run(ptr @root, ptr null)
  ret i32 0
}

declare ptr @lull_run(ptr, ptr)
declare ptr @lull_spawn(ptr, ptr)
declare void @lull_task_drop(ptr)
declare i32 @lull_yield()
declare i32 @printf(ptr, ...)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
