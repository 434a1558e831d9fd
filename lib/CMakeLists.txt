# Compiled once, for the plugin and for the libraries.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(LullLowering OBJECT ${sources})
lull_use_llvm(LullLowering)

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
