#include "Flow.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace lull;

SmallVector<Loop *> lull::outermostAwaitFreeLoops(const LoopInfo &Loops, ArrayRef<Await> Awaits) {
  SmallPtrSet<const Loop *, 8> Awaiting;
  for (const Await &A : Awaits)
    for (const Loop *L = Loops.getLoopFor(A.Call->getParent()); L && Awaiting.insert(L).second;)
      L = L->getParentLoop();
  SmallVector<Loop *> Found;
  for (SmallVector<Loop *> Pending(Loops.begin(), Loops.end()); !Pending.empty();) {
    Loop *L = Pending.pop_back_val();
    if (Awaiting.contains(L))
      append_range(Pending, *L);
    else
      Found.push_back(L);
  }
  return Found;
}

BasicBlock *lull::blockOf(const Use &U) {
  auto *User = cast<Instruction>(U.getUser());
  auto *Phi = dyn_cast<PHINode>(User);
  return Phi ? Phi->getIncomingBlock(U) : User->getParent();
}

Flow::Flow(Function &F, ArrayRef<Await> Awaits) {
  // Code generation spends about ten times this long on an instruction.
  constexpr int64_t StepsPerInstruction = 256;
  Budget = StepsPerInstruction * F.getInstructionCount();

  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    Numbers[Block] = Blocks.size();
    Blocks.push_back(Block);
  }
  size_t Count = Blocks.size();
  Predecessors.resize(Count);
  BackJumps.resize(2 * Count);
  LiveIn.resize(Count);
  LiveOut.resize(Count);
  for (unsigned From = 0; From != Count; ++From) {
    for (BasicBlock *Next : successors(Blocks[From])) {
      unsigned To = numberOf(Next);
      Predecessors[To].push_back(From);
      if (To <= From)
        BackJumps[Count + To] = From;
    }
  }
  for (size_t Node = Count - 1; Node > 0; --Node)
    BackJumps[Node] = std::max(BackJumps[2 * Node], BackJumps[2 * Node + 1]);

  AwaitAt.assign(Count, None);
  SmallVector<BasicBlock *> Awaiting;
  SmallVector<BasicBlock *> Following;
  for (const Await &A : Awaits) {
    AwaitAt[numberOf(A.Call->getParent())] = Calls.size();
    Calls.push_back(A.Call);
    Awaiting.push_back(A.Call->getParent());
    append_range(Following, successors(A.Call->getParent()));
  }
  AwaitsBefore.push_back(0);
  for (unsigned Index : AwaitAt)
    AwaitsBefore.push_back(AwaitsBefore.back() + unsigned(Index != None));
  Precedes = reaching(Awaiting);
  Follows = reachableFrom(Following);
}

template <typename Neighbours>
static BitVector flood(const Flow &Order, ArrayRef<BasicBlock *> Starts, Neighbours Next) {
  BitVector Reached(Order.blocks().size());
  for (SmallVector<BasicBlock *> Pending(Starts); !Pending.empty();) {
    BasicBlock *Block = Pending.pop_back_val();
    if (unsigned Number = Order.numberOf(Block); !Reached[Number]) {
      Reached.set(Number);
      append_range(Pending, Next(Block));
    }
  }
  return Reached;
}

BitVector Flow::reachableFrom(ArrayRef<BasicBlock *> Starts) const {
  return flood(*this, Starts, [](BasicBlock *Block) { return successors(Block); });
}

BitVector Flow::reaching(ArrayRef<BasicBlock *> Ends) const {
  return flood(*this, Ends, [](BasicBlock *Block) { return predecessors(Block); });
}

unsigned Flow::definitionOf(const Value &V) const {
  const auto *I = dyn_cast<Instruction>(&V);
  return I ? numberOf(I->getParent()) : 0;
}

bool Flow::isAwait(const Value &V) const {
  unsigned Index = AwaitAt[definitionOf(V)];
  return Index != None && Calls[Index] == &V;
}

unsigned Flow::latestJumpInto(unsigned First, unsigned Last) const {
  unsigned Latest = 0;
  for (size_t Low = Blocks.size() + First, High = Blocks.size() + Last + 1; Low < High;
       Low /= 2, High /= 2) {
    if (Low % 2 != 0)
      Latest = std::max(Latest, BackJumps[Low++]);
    if (High % 2 != 0)
      Latest = std::max(Latest, BackJumps[--High]);
  }
  return Latest;
}

// A definition precedes every block in which its value is live. From beyond the last use, the
// value can only be needed by way of a jump back to somewhere between the two.
Span Flow::spanOf(const Value &V) const {
  unsigned First = definitionOf(V);
  unsigned Last = First;
  for (const Use &U : V.uses())
    Last = std::max(Last, numberOf(blockOf(U)));
  for (unsigned Latest = 0; (Latest = latestJumpInto(First + 1, Last)) > Last;)
    Last = Latest;
  return {{First, 0}, {Last, ~0U}};
}

bool Flow::holdsAwait(Span S) const {
  size_t End = std::min<size_t>(S.Last.first, Blocks.size() - 1) + 1;
  return AwaitsBefore[End] != AwaitsBefore[S.First.first];
}

bool Flow::afford(unsigned Steps) {
  constexpr unsigned ShortWalk = 64;
  return Steps < ShortWalk || --Budget > 0;
}

std::optional<SmallVector<unsigned>> Flow::awaitsCrossed(const Value &V, bool IgnoreBudget) {
  SmallVector<unsigned> Crossed;
  if (isAwait(V))
    return Crossed;
  ++Walk;
  unsigned Definition = definitionOf(V);
  SmallVector<unsigned> Pending;
  auto LiveAtStart = [&](unsigned Block) {
    if (Block != Definition && std::exchange(LiveIn[Block], Walk) != Walk)
      Pending.push_back(Block);
  };
  auto LiveAtEnd = [&](unsigned Block) {
    if (AwaitAt[Block] != None && std::exchange(LiveOut[Block], Walk) != Walk)
      Crossed.push_back(AwaitAt[Block]);
    LiveAtStart(Block);
  };
  for (const Use &U : V.uses()) {
    if (isa<PHINode>(U.getUser()))
      LiveAtEnd(numberOf(blockOf(U)));
    else
      LiveAtStart(numberOf(blockOf(U)));
  }
  for (unsigned Steps = 0; !Pending.empty();) {
    for (unsigned Block : Predecessors[Pending.pop_back_val()]) {
      if (!afford(++Steps) && !IgnoreBudget)
        return std::nullopt;
      LiveAtEnd(Block);
    }
  }
  return Crossed;
}

bool Flow::mayCrossAwait(const Value &V) {
  if (!holdsAwait(spanOf(V)))
    return false;
  std::optional<SmallVector<unsigned>> Crossed = awaitsCrossed(V);
  return !Crossed || !Crossed->empty();
}
