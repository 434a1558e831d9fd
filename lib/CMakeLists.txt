# Compiled once, for the plugin and for the libraries.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(LullLowering OBJECT ${sources})
lull_use_llvm(LullLowering)

# The runtime's fast paths for this machine's architecture, as bitcode in a string literal.
set(fast_paths "${CMAKE_CURRENT_BINARY_DIR}/FastPaths")
set(fast_paths_source "${Lull_SOURCE_DIR}/runtime/inline/fast_paths.cpp")
add_custom_command(
  OUTPUT "${fast_paths}.inc"
  COMMAND "${LULL_CLANG}" -c -emit-llvm "${fast_paths_source}" -o "${fast_paths}.bc" -std=c++20 -O2 -fPIC
          -fno-plt -fno-exceptions -fno-strict-aliasing -mllvm -inline-threshold=10000 ${LULL_WARNINGS}
          "-I${Lull_SOURCE_DIR}/include" "-I${Lull_SOURCE_DIR}/runtime" "-ffile-prefix-map=${Lull_SOURCE_DIR}/="
          -MD -MF "${fast_paths}.d" -MT "${fast_paths}.inc"
  COMMAND "${CMAKE_COMMAND}" "-DINPUT=${fast_paths}.bc" "-DOUTPUT=${fast_paths}.inc"
          -P "${Lull_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS "${fast_paths_source}"
  DEPFILE "${fast_paths}.d"
  VERBATIM)
add_custom_target(lull-fast-paths DEPENDS "${fast_paths}.inc")
add_dependencies(LullLowering lull-fast-paths)
set_source_files_properties(FastPaths.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

function(lull_add_library target)
  add_library(${target} SHARED ${ARGN})
  lull_use_llvm(${target})
  target_link_options(${target} PRIVATE LINKER:--no-undefined)
  target_include_directories(${target} PUBLIC
    "$<BUILD_INTERFACE:${Lull_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
  target_include_directories(${target} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  # By its path, so that a project that finds Lull need not find LLVM too.
  get_target_property(llvm_library LLVM LOCATION)
  target_link_libraries(${target} PUBLIC "${llvm_library}")
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION 1)
endfunction()

lull_add_library(LullCompiler Builder/AsyncBuilder.cpp Compile/Compile.cpp)
target_link_libraries(LullCompiler PRIVATE LullLowering LullPasses)
target_compile_features(LullCompiler INTERFACE cxx_std_17)

lull_add_library(LullC CAPI/CAPI.cpp)
target_link_libraries(LullC PRIVATE LullCompiler)
