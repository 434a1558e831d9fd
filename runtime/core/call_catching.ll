; Catches any exception without the C++ runtime. It is IR because C++ cannot name a personality.

define hidden ptr @lull_call_catching(ptr %function, ptr %argument) noinline uwtable
    personality ptr @lull_catching_personality {
  invoke void %function(ptr %argument) to label %returned unwind label %caught
returned:
  ret ptr null
caught:
  %pad = landingpad { ptr, i32 } cleanup
  %exception = extractvalue { ptr, i32 } %pad, 0
  ret ptr %exception
}

declare hidden i32 @lull_catching_personality(...)

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
