// Where the awaits lie in a function's control flow, and which of them a value is live across.
//
// An exact answer costs a walk over the value's live range, so 2,000 values across 2,000 awaits
// would be quadratic. Walks therefore draw on a budget in proportion to the function's size. When
// one is refused, the caller falls back on the value's span, which is cheap and errs on the safe
// side.
#pragma once

#include "Normalise.h"

#include "llvm/ADT/BitVector.h"

namespace llvm {
class Loop;
class LoopInfo;
} // namespace llvm

namespace lull {

llvm::SmallVector<llvm::Loop *> outermostAwaitFreeLoops(const llvm::LoopInfo &Loops,
                                                        llvm::ArrayRef<Await> Awaits);

/// The block in which a use needs its value: for a phi, the one that it comes from.
llvm::BasicBlock *blockOf(const llvm::Use &U);

/// A place in the function: a block's number in reverse post-order, then a place in the block.
using Position = std::pair<unsigned, unsigned>;

/// Covers every place at which something is live.
struct Span {
  Position First{0, 0};
  Position Last{~0U, ~0U};
};

/// It stays valid as instructions change, as long as the blocks and edges do not.
class Flow {
public:
  Flow(llvm::Function &F, llvm::ArrayRef<Await> Awaits);

  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return Blocks; }
  unsigned numberOf(const llvm::BasicBlock *Block) const { return Numbers.lookup(Block); }
  bool endsInAwait(const llvm::BasicBlock *Block) const { return AwaitAt[numberOf(Block)] != None; }
  bool isAwait(const llvm::Value &V) const;

  /// Whether an await can be reached from the block, its own included.
  bool precedesAwait(const llvm::BasicBlock *Block) const { return Precedes[numberOf(Block)]; }
  /// Whether the block can be reached from an await.
  bool followsAwait(const llvm::BasicBlock *Block) const { return Follows[numberOf(Block)]; }

  /// The blocks that can be reached from those given, or that can reach them, by number.
  llvm::BitVector reachableFrom(llvm::ArrayRef<llvm::BasicBlock *> Starts) const;
  llvm::BitVector reaching(llvm::ArrayRef<llvm::BasicBlock *> Ends) const;

  /// Of an instruction or an argument.
  Span spanOf(const llvm::Value &V) const;
  bool holdsAwait(Span S) const;

  /// The indices of the awaits that the value is live across, or nothing if the budget is spent.
  std::optional<llvm::SmallVector<unsigned>> awaitsCrossed(const llvm::Value &V,
                                                           bool IgnoreBudget = false);
  bool mayCrossAwait(const llvm::Value &V);

  /// Pays for one step of a walk that has taken `Steps` so far. Short walks are always allowed.
  bool afford(unsigned Steps);

private:
  static constexpr unsigned None = ~0U;

  unsigned definitionOf(const llvm::Value &V) const;
  unsigned latestJumpInto(unsigned First, unsigned Last) const;

  std::vector<const llvm::CallBase *> Calls;
  std::vector<llvm::BasicBlock *> Blocks;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Numbers;
  std::vector<llvm::SmallVector<unsigned, 2>> Predecessors;
  /// By block: the index of the await that ends it, and how many end earlier blocks.
  std::vector<unsigned> AwaitAt, AwaitsBefore;
  /// A tree of maxima over, by block, the latest block that jumps back to it.
  std::vector<unsigned> BackJumps;
  llvm::BitVector Precedes, Follows;
  /// By block: the last walk that found its value live at the block's start, and at its end.
  std::vector<unsigned> LiveIn, LiveOut;
  unsigned Walk = 0;
  int64_t Budget;
};

} // namespace lull
