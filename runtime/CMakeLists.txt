# The runtime is lowered by the plugin and needs neither LLVM nor the C++ library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.ll)
set(stacks_sources ${sources})
list(FILTER sources EXCLUDE REGEX "/runtime/stacks/[^/]*$")
list(FILTER stacks_sources INCLUDE REGEX "/runtime/stacks/[^/]*$")

option(LULL_USE_POLL "Wait for descriptors with poll(2) in place of epoll" OFF)
if(LULL_USE_POLL)
  set(poller -DLULL_USE_POLL)
endif()

set(LULL_RUNTIME_SOURCES ${sources} CACHE INTERNAL "")
set(LULL_STACKS_SOURCES ${stacks_sources} CACHE INTERNAL "")
set(LULL_RUNTIME_FLAGS
  -std=c++20 -O2 -g -fPIC -fvisibility=hidden -fno-semantic-interposition -fno-exceptions -fno-rtti
  -fno-strict-aliasing -fasynchronous-unwind-tables -ffunction-sections "-I${CMAKE_CURRENT_SOURCE_DIR}"
  "-ffile-prefix-map=${Lull_SOURCE_DIR}/=" ${poller} CACHE INTERNAL "")

lull_lowered_objects(objects NAME lull_rt SOURCES ${sources} FLAGS ${LULL_RUNTIME_FLAGS})
lull_lowered_objects(stacks_objects NAME lull_stacks SOURCES ${stacks_sources} FLAGS ${LULL_RUNTIME_FLAGS})

add_library(lull_rt STATIC ${objects})
add_library(lull_rt_shared SHARED ${objects})
add_library(lull_stacks STATIC ${stacks_objects})
# Both libraries list the same objects, which must be built once.
add_dependencies(lull_rt_shared lull_rt)
set_target_properties(lull_rt lull_rt_shared lull_stacks PROPERTIES LINKER_LANGUAGE C)
set_target_properties(lull_rt_shared PROPERTIES OUTPUT_NAME lull_rt VERSION ${PROJECT_VERSION} SOVERSION 1)
# Threads and frames keep pointers to its code, so it must outlive a dlclose.
target_link_options(lull_rt_shared PRIVATE LINKER:-z,nodelete)
