# The second tier's other targets and LLVM releases. Nothing here is built before its test runs.

foreach(target IN ITEMS aarch64-linux-gnu wasm32-wasi)
  configure_file(lit.site.cfg.py.in ${target}/lit.site.cfg.py @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${target}.txt)
  file(STRINGS ${target}.txt tests REGEX "^[^#]")
  list(TRANSFORM tests PREPEND "${CMAKE_CURRENT_BINARY_DIR}/${target}/")
  add_test(NAME ${target} COMMAND "${LULL_LIT}" -sv ${tests})
  set_tests_properties(${target} PROPERTIES LABELS extended FIXTURES_REQUIRED cross-runtimes)
endforeach()
add_test(NAME cross-runtimes
         COMMAND "${CMAKE_COMMAND}" --build "${Lull_BINARY_DIR}" --target lull-aarch64-linux-gnu lull-wasm32-wasi)
set_tests_properties(cross-runtimes PROPERTIES LABELS extended FIXTURES_SETUP cross-runtimes RUN_SERIAL ON)

# The oldest LLVM, built with the system's own compiler.
find_program(LULL_CCACHE ccache)
set(launcher "$<$<BOOL:${LULL_CCACHE}>:${LULL_CCACHE}>")
add_test(NAME llvm-19
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/Inputs/test-with-llvm" 19 "${CMAKE_CURRENT_BINARY_DIR}/llvm-19"
                 -G "${CMAKE_GENERATOR}" -DLULL_WERROR=${LULL_WERROR} "-DCMAKE_CXX_COMPILER_LAUNCHER=${launcher}")
set_tests_properties(llvm-19 PROPERTIES LABELS extended RUN_SERIAL ON)
