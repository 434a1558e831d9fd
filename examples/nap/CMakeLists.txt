add_executable(nap compiler.cpp main.cpp)
lull_use_llvm(nap)
# Only code in the JIT calls the runtime, so the linker must be told to keep it.
target_link_libraries(nap PRIVATE LullCompiler -Wl,--no-as-needed lull_rt_shared)
