# lull_lowered_objects(<variable> NAME <name> SOURCES <file>... FLAGS <flag>...)
#
# Compiles the sources with the plugin and its clang, whatever compiler builds the rest, and sets
# the variable to the object files.
function(lull_lowered_objects variable)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAME "SOURCES;FLAGS")
  set(objects)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${Lull_SOURCE_DIR}" OUTPUT_VARIABLE relative)
    string(REPLACE "/" "-" flat "${relative}")
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}.dir/${flat}.o")
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}.dir")
    set(depfile DEPFILE "${object}.d")
    set(language_flags -MD -MF "${object}.d")
    if(source MATCHES "\\.ll$")
      set(depfile)
      set(language_flags -Wno-override-module -Wno-unused-command-line-argument)
    endif()
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${LULL_CLANG}" -c "${source}" -o "${object}" "-I${Lull_SOURCE_DIR}/include"
              "-fpass-plugin=$<TARGET_FILE:LullPlugin>" -Xclang -load -Xclang "$<TARGET_FILE:LullPlugin>"
              -mllvm -lull=strict -mllvm -lull=verify ${LULL_WARNINGS} ${arg_FLAGS} ${language_flags}
      DEPENDS "${source}" LullPlugin
      ${depfile}
      COMMENT "Lowering ${relative} for ${arg_NAME}"
      VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  set(${variable} "${objects}" PARENT_SCOPE)
endfunction()
