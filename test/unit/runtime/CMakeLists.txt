# The runtime's own sources are built with the sanitizers here, so that they watch its memory too.
set(flags ${LULL_RUNTIME_FLAGS} -O1 -gline-tables-only -fno-sanitize-recover=all)
set(asan -fsanitize=address)
set(tsan -fsanitize=thread)

set(sources ${LULL_RUNTIME_SOURCES})
list(FILTER sources EXCLUDE REGEX "/poller_[a-z]*\\.cpp$")
set(io "${Lull_SOURCE_DIR}/runtime/io")
lull_lowered_objects(runtime NAME asan SOURCES ${sources} FLAGS ${flags} ${asan})
lull_lowered_objects(epoll NAME asan SOURCES "${io}/poller_epoll.cpp" FLAGS ${flags} ${asan} -ULULL_USE_POLL)
lull_lowered_objects(poll NAME asan SOURCES "${io}/poller_poll.cpp" FLAGS ${flags} ${asan} -DLULL_USE_POLL)
lull_lowered_objects(tsan_runtime NAME tsan SOURCES ${LULL_RUNTIME_SOURCES} FLAGS ${flags} ${tsan})

# GoogleTest's macros compile several times faster without the optimiser.
set(test_flags -std=c++20 -O0 -gline-tables-only -fPIC "-I${Lull_SOURCE_DIR}/runtime")
lull_lowered_objects(tests NAME asan FLAGS ${test_flags} ${asan} SOURCES
  support.cpp waits_test.cpp sync_test.cpp time_test.cpp model_test.cpp io_test.cpp net_test.cpp threads_test.cpp)
lull_lowered_objects(tsan_tests NAME tsan FLAGS ${test_flags} ${tsan} SOURCES support.cpp threads_test.cpp)

# The sanitizers' libraries are those of the plugin's clang, so that links too.
function(runtime_suite name sanitizer filter)
  add_custom_command(
    OUTPUT ${name}
    COMMAND "${LULL_CLANG}" --driver-mode=g++ -fuse-ld=lld ${sanitizer} -pthread ${ARGN}
            "$<TARGET_FILE:GTest::gtest_main>" "$<TARGET_FILE:GTest::gtest>" -o ${name}
    DEPENDS ${ARGN}
    VERBATIM)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_BINARY_DIR}/${name}" --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()

runtime_suite(runtime-asan ${asan} * ${tests} ${runtime} ${epoll})
runtime_suite(runtime-poll ${asan} Descriptor.*:Embedding.*:Signal.*:Socket.*:Threads.* ${tests} ${runtime} ${poll})
runtime_suite(runtime-tsan ${tsan} * ${tsan_tests} ${tsan_runtime})
add_custom_target(runtime-tests ALL DEPENDS runtime-asan runtime-poll runtime-tsan)
