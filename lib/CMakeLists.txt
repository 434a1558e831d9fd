# Compiled once, for the plugin and for the libraries.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(LullLowering OBJECT ${sources})
lull_use_llvm(LullLowering)
