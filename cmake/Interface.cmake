# What other builds link, whether they find an installed Lull or add this folder: the Lull:: targets
# and the pkg-config files. They add what tools/driver.sh.in does. docs/install.md lists them.

set(LULL_EXPORTED_TARGETS)
macro(lull_publish target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_executable(Lull::${name} ALIAS ${target})
  else()
    add_library(Lull::${name} ALIAS ${target})
  endif()
  list(APPEND LULL_EXPORTED_TARGETS ${target})
endmacro()

set(root "$<BUILD_INTERFACE:${Lull_BINARY_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>>")
set(abi v${LULL_ABI_VERSION})

lull_publish(LullPlugin Plugin)
lull_publish(LullCompiler Compiler)
lull_publish(LullC C)
lull_publish(lull-run Run)
lull_publish(lull_rt StaticRuntime)
lull_publish(lull_rt_shared SharedRuntime)
foreach(library IN ITEMS lull_rt lull_rt_shared)
  target_include_directories(${library} SYSTEM INTERFACE
    "$<BUILD_INTERFACE:${Lull_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
endforeach()
# Libraries that a program opens later must share its state.
foreach(symbol IN ITEMS thread process stacks)
  target_link_libraries(lull_rt INTERFACE -Wl,--export-dynamic-symbol=lull_${symbol}_${abi})
endforeach()

lull_publish(lull_announce Announce)
target_link_libraries(lull_announce INTERFACE -Wl,--undefined=lull_announce lull_rt_shared)

add_library(LullRuntime INTERFACE)
lull_publish(LullRuntime Runtime)
target_link_libraries(LullRuntime INTERFACE
  "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,Lull::StaticRuntime,Lull::Announce>")

lull_publish(lull_stacks Stacks)
target_link_libraries(lull_stacks INTERFACE -Wl,--undefined=lull_stacks_${abi} LullRuntime)

# Any other compiler gets, in place of the flags, a header that says what is wrong.
configure_file(cmake/wrong-compiler.h.in lib/lull/wrong-compiler.h @ONLY)
math(EXPR next_major "${LLVM_VERSION_MAJOR} + 1")
set(fits)
foreach(language IN ITEMS C CXX)
  set(version "$<${language}_COMPILER_VERSION>")
  list(APPEND fits "$<AND:$<COMPILE_LANG_AND_ID:${language},Clang>,\
$<VERSION_GREATER_EQUAL:${version},${LLVM_VERSION_MAJOR}>,$<VERSION_LESS:${version},${next_major}>>")
endforeach()
list(JOIN fits "," fits)
set(fits "$<OR:${fits}>")

set(plugin "$<TARGET_FILE:Lull::Plugin>")
foreach(name IN ITEMS Async Strict)
  add_library(Lull${name} INTERFACE)
  lull_publish(Lull${name} ${name})
  add_dependencies(Lull${name} LullPlugin)
  target_compile_options(Lull${name} INTERFACE
    "$<${fits}:-fpass-plugin=${plugin}>" "$<${fits}:-fplugin=${plugin}>"
    "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<NOT:${fits}>>:-include${root}/lib/lull/wrong-compiler.h>")
  set(lto "$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION>>")
  target_link_options(Lull${name} INTERFACE
    "$<${lto}:-fuse-ld=lld>" "$<${lto}:LINKER:--load-pass-plugin=${plugin}>")
endforeach()
target_link_libraries(LullAsync INTERFACE lull_stacks)
target_link_libraries(LullStrict INTERFACE LullRuntime)
target_compile_options(LullStrict INTERFACE "$<${fits}:SHELL:-mllvm -lull=strict>")

add_library(LullAllCalls INTERFACE)
lull_publish(LullAllCalls AllCalls)
target_compile_options(LullAllCalls INTERFACE "$<${fits}:SHELL:-mllvm -lull=calls=all>")

function(write_pkg_config name extra_cflags extra_libs)
  configure_file(cmake/lull.pc.in lib/pkgconfig/${name}.pc @ONLY)
endfunction()
write_pkg_config(lull "" "-Wl,--undefined=lull_stacks_${abi} -llull_stacks")
write_pkg_config(lull-strict "-Xclang=-mllvm -Xclang=-lull=strict" "")
