find_program(LULL_LIT NAMES lit lit.py PATHS "${LLVM_TOOLS_BINARY_DIR}" "${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit"
             NO_DEFAULT_PATH REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND "${LULL_LIT}" -sv "${CMAKE_CURRENT_BINARY_DIR}")

find_package(GTest REQUIRED)
file(GLOB unit_suites CONFIGURE_DEPENDS unit/*/CMakeLists.txt)
foreach(suite IN LISTS unit_suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()

add_subdirectory(targets)
add_test(NAME package COMMAND "${LULL_LIT}" -sv "${CMAKE_CURRENT_BINARY_DIR}/package")
set_tests_properties(package PROPERTIES LABELS extended RUN_SERIAL ON)
