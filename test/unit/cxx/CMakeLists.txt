# GoogleTest's macros compile several times faster without the optimiser. Unwinding is also where
# optimised code differs most, so that file has it.
set(flags -std=c++20 -gline-tables-only -fPIC -fsanitize=address -Wpedantic -Wshadow -Wconversion -Werror)
lull_lowered_objects(plain NAME cxx FLAGS ${flags} -O0 SOURCES task_test.cpp sync_test.cpp io_test.cpp)
lull_lowered_objects(optimised NAME cxx FLAGS ${flags} -O2 SOURCES unwinding_test.cpp)

add_custom_command(
  OUTPUT cxx-asan
  COMMAND "${LULL_CLANG}" --driver-mode=g++ -fuse-ld=lld -fsanitize=address -pthread ${plain} ${optimised}
          "$<TARGET_FILE:lull_rt>" "$<TARGET_FILE:GTest::gtest_main>" "$<TARGET_FILE:GTest::gtest>" -o cxx-asan
  DEPENDS ${plain} ${optimised} lull_rt
  VERBATIM)
add_custom_target(cxx-tests ALL DEPENDS cxx-asan)
add_test(NAME cxx-asan COMMAND "${CMAKE_CURRENT_BINARY_DIR}/cxx-asan" --gtest_brief=1)
set_tests_properties(cxx-asan PROPERTIES TIMEOUT 120)
