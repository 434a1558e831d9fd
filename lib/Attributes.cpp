#include "Attributes.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

// By name, because LLVM's versions differ in which they have.
static bool staysOnFunction(StringRef Name) {
  static constexpr StringLiteral Names[] = {"alignstack",
                                            "cold",
                                            "convergent",
                                            "disable_sanitizer_instrumentation",
                                            "fn_ret_thunk_extern",
                                            "hot",
                                            "minsize",
                                            "nobuiltin",
                                            "nocf_check",
                                            "noduplicate",
                                            "noimplicitfloat",
                                            "noinline",
                                            "nomerge",
                                            "nonlazybind",
                                            "noprofile",
                                            "noredzone",
                                            "nounwind",
                                            "null_pointer_is_valid",
                                            "optdebug",
                                            "optnone",
                                            "optsize",
                                            "safestack",
                                            "shadowcallstack",
                                            "skipprofile",
                                            "speculative_load_hardening",
                                            "ssp",
                                            "sspreq",
                                            "sspstrong",
                                            "strictfp",
                                            "uwtable",
                                            "vscale_range"};
  return is_contained(Names, Name) || Name.starts_with("sanitize_") ||
         Name.starts_with("nosanitize_");
}

static bool isAboutPassing(Attribute::AttrKind Kind) {
  return is_contained({Attribute::ByRef, Attribute::ByVal, Attribute::InReg, Attribute::Nest,
                       Attribute::SExt, Attribute::StackAlignment, Attribute::StructRet,
                       Attribute::SwiftAsync, Attribute::SwiftSelf, Attribute::ZExt},
                      Kind);
}

template <typename Test>
static AttributeSet filter(LLVMContext &Context, AttributeSet Attributes, Test Keeps) {
  SmallVector<Attribute> Kept;
  copy_if(Attributes, std::back_inserter(Kept), Keeps);
  return Kept.size() == Attributes.getNumAttributes() ? Attributes
                                                      : AttributeSet::get(Context, Kept);
}

static AttributeSet keepPassing(LLVMContext &Context, AttributeSet Attributes) {
  return filter(Context, Attributes, [&](Attribute A) {
    return !A.isStringAttribute() &&
           (isAboutPassing(A.getKindAsEnum()) ||
            (A.hasAttribute(Attribute::Alignment) && Attributes.hasAttribute(Attribute::ByVal)));
  });
}

AttributeList lull::keepTrueAttributes(LLVMContext &Context, AttributeList Attributes,
                                       unsigned ParameterCount) {
  SmallVector<AttributeSet> Parameters;
  for (unsigned Index = 0; Index != ParameterCount; ++Index)
    Parameters.push_back(keepPassing(Context, Attributes.getParamAttrs(Index)));
  AttributeSet Function = filter(Context, Attributes.getFnAttrs(), [](Attribute A) {
    return A.isStringAttribute()
               ? A.getKindAsString() != "alloc-family"
               : staysOnFunction(Attribute::getNameFromAttrKind(A.getKindAsEnum()));
  });
  return AttributeList::get(Context, Function, keepPassing(Context, Attributes.getRetAttrs()),
                            Parameters);
}

AttributeSet lull::targetAttributes(LLVMContext &Context, AttributeSet Function) {
  return filter(Context, Function, [](Attribute A) {
    if (!A.isStringAttribute())
      return A.hasAttribute(Attribute::UWTable) || A.hasAttribute(Attribute::NoRedZone) ||
             A.hasAttribute(Attribute::VScaleRange);
    return !A.getKindAsString().starts_with("lull-") &&
           !is_contained({"disable-tail-calls", "instrument-function-entry-inlined",
                          "instrument-function-exit-inlined", "wasm-export-name"},
                         A.getKindAsString());
  });
}
