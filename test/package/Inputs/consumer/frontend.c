// Builds a function that yields, lowers it, and prints the module.
#include <lull-c/Lull.h>

#include <llvm-c/Core.h>
#include <stdio.h>

int main(void) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("frontend", context);
  LLVMTypeRef type = LLVMFunctionType(LLVMInt32TypeInContext(context), NULL, 0, 0);
  LLVMValueRef function = LLVMAddFunction(module, "give_way", type);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMBuildRet(builder, LullBuildYield(builder));
  if (LullLowerModule(module, "strict", 0, NULL, NULL))
    return 1;
  puts(LLVMPrintModuleToString(module));
}
