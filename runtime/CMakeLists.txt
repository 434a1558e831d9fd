# The runtime is lowered by the plugin and needs neither LLVM nor the C++ library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.ll)
set(stacks_sources ${sources})
list(FILTER stacks_sources INCLUDE REGEX "/runtime/stacks/[^/]*$")
set(announce_sources "${CMAKE_CURRENT_SOURCE_DIR}/announce/announce.cpp")
list(REMOVE_ITEM sources ${stacks_sources} ${announce_sources})
list(FILTER sources EXCLUDE REGEX "/runtime/inline/[^/]*$")
set(wasi_sources ${sources})
list(FILTER wasi_sources EXCLUDE REGEX "/runtime/(io|net|threads)/[^/]*$|_linux\\.cpp$|\\.ll$")
list(FILTER sources EXCLUDE REGEX "_wasi\\.cpp$")

option(LULL_USE_POLL "Wait for descriptors with poll(2) in place of epoll" OFF)
if(LULL_USE_POLL)
  set(poller -DLULL_USE_POLL)
endif()

set(common_flags
  -std=c++20 -O2 -g -fvisibility=hidden -fno-exceptions -fno-rtti -fno-strict-aliasing
  -ffunction-sections "-I${CMAKE_CURRENT_SOURCE_DIR}" "-ffile-prefix-map=${Lull_SOURCE_DIR}/=")
set(LULL_RUNTIME_SOURCES ${sources} CACHE INTERNAL "")
set(LULL_STACKS_SOURCES ${stacks_sources} CACHE INTERNAL "")
set(LULL_RUNTIME_FLAGS
  ${common_flags} -fPIC -fno-semantic-interposition -fasynchronous-unwind-tables ${poller} CACHE INTERNAL "")
# Threads and frames keep pointers to the shared runtime's code, so it must outlive a dlclose.
set(stay_loaded -Wl,-z,nodelete)

lull_lowered_objects(objects NAME lull_rt SOURCES ${sources} FLAGS ${LULL_RUNTIME_FLAGS})
lull_lowered_objects(stacks_objects NAME lull_stacks SOURCES ${stacks_sources} FLAGS ${LULL_RUNTIME_FLAGS})
lull_lowered_objects(announce_objects NAME lull_announce SOURCES ${announce_sources} FLAGS ${LULL_RUNTIME_FLAGS})

add_library(lull_rt STATIC ${objects})
add_library(lull_rt_shared SHARED ${objects})
add_library(lull_stacks STATIC ${stacks_objects})
add_library(lull_announce STATIC ${announce_objects})
# Both libraries list the same objects, which must be built once.
add_dependencies(lull_rt_shared lull_rt lull_announce)
set_target_properties(lull_rt lull_rt_shared lull_stacks lull_announce PROPERTIES LINKER_LANGUAGE C)
set_target_properties(lull_rt_shared PROPERTIES
  OUTPUT_NAME lull_rt VERSION ${PROJECT_VERSION} SOVERSION ${LULL_ABI_VERSION})
target_link_options(lull_rt_shared PRIVATE ${stay_loaded})

# The runtimes of other targets go into lib/lull/<target>/, where the drivers look for them.

function(add_cross_archive target library)
  file(MAKE_DIRECTORY "${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/lull/${target}")
  lull_lowered_objects(objects NAME ${library}-${target} ${ARGN})
  set(archive "${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/lull/${target}/lib${library}.a")
  add_custom_command(
    OUTPUT "${archive}"
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${archive}"
    COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-ar" qcs "${archive}" ${objects}
    DEPENDS ${objects}
    VERBATIM)
  target_sources(lull-${target} PRIVATE "${archive}")
endfunction()

function(add_cross_shared_runtime target)
  set(stem "${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/lull/${target}/liblull_rt")
  set(soname liblull_rt.so.${LULL_ABI_VERSION})
  add_custom_command(
    OUTPUT "${stem}.so.${LULL_ABI_VERSION}" "${stem}.so"
    COMMAND "${LULL_CLANG}" --target=${target} ${ARGN} -shared ${stay_loaded} -Wl,-soname,${soname}
            -Wl,--whole-archive "${stem}.a" -Wl,--no-whole-archive -o "${stem}.so.${LULL_ABI_VERSION}"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink ${soname} "${stem}.so"
    DEPENDS "${stem}.a"
    VERBATIM)
  target_sources(lull-${target} PRIVATE "${stem}.so")
endfunction()

# The tested targets can always be built by name.
set(targets ${LULL_TARGETS} aarch64-linux-gnu wasm32-wasi)
list(REMOVE_DUPLICATES targets)
foreach(target IN LISTS targets)
  if(NOT target MATCHES "^([a-z0-9_]+-linux-[a-z0-9]+|wasm32-wasi)$")
    message(FATAL_ERROR "LULL_TARGETS: '${target}' is neither wasm32-wasi nor of the form aarch64-linux-gnu.")
  endif()
  set(by_default)
  if(target IN_LIST LULL_TARGETS)
    set(by_default ALL)
  endif()
  add_custom_target(lull-${target} ${by_default})
  separate_arguments(own_flags UNIX_COMMAND "${LULL_FLAGS_${target}}")
  if(target STREQUAL "wasm32-wasi")
    # clang 22 prefers the name wasm32-wasip1, under which it does not find Debian 12's wasi-libc.
    add_cross_archive(${target} lull_rt SOURCES ${wasi_sources}
                      FLAGS --target=${target} -Wno-deprecated ${common_flags} ${own_flags})
  else()
    set(flags --target=${target} ${LULL_RUNTIME_FLAGS} ${own_flags})
    add_cross_archive(${target} lull_rt SOURCES ${sources} FLAGS ${flags})
    add_cross_archive(${target} lull_stacks SOURCES ${stacks_sources} FLAGS ${flags})
    add_cross_archive(${target} lull_announce SOURCES ${announce_sources} FLAGS ${flags})
    add_cross_shared_runtime(${target} ${own_flags})
  endif()
endforeach()
