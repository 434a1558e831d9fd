cmake_minimum_required(VERSION 3.25)
project(Lull VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Async/await for any language that compiles to LLVM")

option(LULL_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(LULL_WERROR "Treat warnings as errors" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out like an installed one, so the drivers work in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)

set(LULL_WARNINGS -Wall -Wextra)
if(LULL_WERROR)
  list(APPEND LULL_WARNINGS -Werror)
endif()

include(cmake/UseLLVM.cmake)
include(cmake/Lowered.cmake)

add_subdirectory(lib)
add_subdirectory(passes)
add_subdirectory(runtime)
add_subdirectory(tools)
if(LULL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
