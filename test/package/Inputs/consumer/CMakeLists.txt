# A project that uses Lull: an installed one, or the repository that LULL_GIT names.
cmake_minimum_required(VERSION 3.25)
project(Consumer C CXX)

if(LULL_GIT)
  include(FetchContent)
  FetchContent_Declare(Lull GIT_REPOSITORY "${LULL_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(Lull)
else()
  find_package(Lull 0.1 REQUIRED)
endif()

add_executable(hello hello.c)
target_link_libraries(hello PRIVATE Lull::Async)

add_executable(optimised turns.c)
target_link_libraries(optimised PRIVATE Lull::Async)
set_target_properties(optimised PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)

# The link flags reach a program through a static library too.
add_library(sorting STATIC turns.c)
target_compile_definitions(sorting PRIVATE SORT main=sort_in_turns)
target_link_libraries(sorting PRIVATE Lull::Async)
add_executable(keeps_stacks call_sorting.c)
target_link_libraries(keeps_stacks PRIVATE sorting)

add_executable(strict turns.c)
target_compile_definitions(strict PRIVATE SORT)
target_link_libraries(strict PRIVATE Lull::Strict)

add_executable(unprovable EXCLUDE_FROM_ALL jump.c)
target_link_libraries(unprovable PRIVATE Lull::Strict)

# The program and the library that it opens each have a runtime, and share one loop.
add_library(module MODULE module.cpp)
target_link_libraries(module PRIVATE Lull::Strict)
add_executable(host host.c)
target_link_libraries(host PRIVATE Lull::Strict Lull::AllCalls ${CMAKE_DL_LIBS})

# Frontends, which any compiler can build.
add_executable(cxx_frontend frontend.cpp)
target_link_libraries(cxx_frontend PRIVATE Lull::Compiler)
add_executable(c_frontend frontend.c)
target_link_libraries(c_frontend PRIVATE Lull::C)

add_custom_target(programs)
add_dependencies(programs hello optimised keeps_stacks strict module host)
