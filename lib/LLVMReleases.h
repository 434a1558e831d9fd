// What differs between the LLVM releases that Lull builds against. No other file tests the version.
#ifndef LULL_LIB_LLVMRELEASES_H
#define LULL_LIB_LLVMRELEASES_H

#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#endif
