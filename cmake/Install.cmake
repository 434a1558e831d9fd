# The installed tree. It has the build folder's layout and names no path of its own, so it can move.
include(CMakePackageConfigHelpers)

set_target_properties(LullCompiler LullC lull-run PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib;${LLVM_LIBRARY_DIR}")
install(TARGETS ${LULL_EXPORTED_TARGETS} EXPORT LullTargets
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(PROGRAMS "${Lull_BINARY_DIR}/bin/lull-cc" "${Lull_BINARY_DIR}/bin/lull-c++" DESTINATION bin)
install(DIRECTORY include/ DESTINATION include)
install(FILES tools/lull-gdb.py DESTINATION share/lull)
install(DIRECTORY docs/ DESTINATION share/doc/lull)
install(DIRECTORY "${Lull_BINARY_DIR}/lib/pkgconfig" DESTINATION lib)
install(FILES "${Lull_BINARY_DIR}/lib/lull/wrong-compiler.h" DESTINATION lib/lull)
foreach(folder IN LISTS LULL_TARGETS ITEMS include)
  install(DIRECTORY "${Lull_BINARY_DIR}/lib/lull/${folder}" DESTINATION lib/lull)
endforeach()

install(EXPORT LullTargets NAMESPACE Lull:: DESTINATION lib/cmake/Lull)
configure_file(cmake/LullConfig.cmake.in package/LullConfig.cmake @ONLY)
write_basic_package_version_file(package/LullConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${Lull_BINARY_DIR}/package/" DESTINATION lib/cmake/Lull)
