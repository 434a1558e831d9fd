# Finds LLVM and the clang that matches it. Set LLVM_DIR to choose one.
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-22 /usr/lib/llvm-21 /usr/lib/llvm-20 /usr/lib/llvm-19)
if(LLVM_VERSION_MAJOR LESS 19 OR LLVM_VERSION_MAJOR GREATER 22)
  message(FATAL_ERROR "Lull needs LLVM 19 to 22, but ${LLVM_DIR} holds ${LLVM_VERSION}. "
                      "Run tools/dev build, or install llvm-22-dev and clang-22 and set LLVM_DIR.")
endif()
find_program(LULL_CLANG clang PATHS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH REQUIRED)
execute_process(COMMAND "${LULL_CLANG}" -dumpmachine OUTPUT_VARIABLE LULL_NATIVE_TRIPLE
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# Lets a target compile against LLVM's and Lull's headers. It links nothing, since the plugin takes
# LLVM from its host.
function(lull_use_llvm target)
  separate_arguments(definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE ${definitions} ${LULL_WARNINGS})
  # std::stable_sort in libstdc++ 12 uses what the same library deprecates.
  target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  # g++ 12 gives these, wrongly, for code that it inlines from LLVM's maps and from std::string.
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-restrict>")
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_include_directories(${target} PRIVATE "${Lull_SOURCE_DIR}/include" "${Lull_SOURCE_DIR}/lib")
  if(NOT LLVM_ENABLE_RTTI)
    target_compile_options(${target} PRIVATE -fno-rtti)
  endif()
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
    set(exports "${Lull_SOURCE_DIR}/cmake/exports.map")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" LINKER:--undefined-version)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${exports}")
  endif()
endfunction()
