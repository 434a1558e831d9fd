// Everything that is decided about a module before any function is rewritten. Planning normalises
// the functions and pins their locals; they still run as before.
#pragma once

#include "FrameLayout.h"
#include "Obstacles.h"
#include "Pins.h"

namespace lull {

enum class Form : uint8_t {
  /// No await needs a state.
  Frameless,
  /// One body serves both the first entry and every resume.
  General,
  /// The general body, cloned into an entry copy and a resume copy.
  Specialised,
};

llvm::StringRef formName(Form Shape);

struct FunctionPlan {
  llvm::Function *F;
  std::string Name;
  Form Shape = Form::General;
  Certainty Sureness = Certainty::Proven;
  /// The awaits that need a frame, those with a landing pad first. The index is the state.
  std::vector<Await> States;
  unsigned HandlerCount = 0;
  /// The awaits after which nothing is left to do.
  std::vector<Await> LastActs;
  llvm::SmallVector<llvm::CallInst *, 0> MustTailAwaits;
  bool HasMustTailCall = false;
  bool SavesSelector = false;
  std::vector<Local> Locals;
  PinnedBlock Pins;
  FrameLayout Layout;
  /// For each block of an await-free loop, the header of the outermost such loop.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::BasicBlock *> QuietLoops;
  /// For such a header, the one block that leads to it, where loads can be hoisted.
  llvm::DenseMap<const llvm::BasicBlock *, llvm::BasicBlock *> LoopEntries;

  bool hasStateField() const { return abi::frame::has_state(States.size(), HandlerCount); }
};

struct ModulePlan {
  AwaitGraph Graph;
  std::vector<FunctionPlan> Functions;
  /// The functions that await but stay as they are.
  llvm::MapVector<llvm::Function *, Obstacle> Blocked;
  /// An error was reported, and nothing may be rewritten.
  bool Failed = false;
  bool Changed = false;
};

ModulePlan planModule(llvm::Module &M, const Options &Opts);

} // namespace lull
