#include "PinSites.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace lull;

/// Each is a copy of the code that pushes.
constexpr size_t MostSites = 3;
/// Each round walks the whole function.
constexpr unsigned MostRounds = 32;

SmallVector<BasicBlock *, 2> lull::choosePinSites(ArrayRef<Local *> Locals, const Flow &Order,
                                                  const DominatorTree &Dominators) {
  BasicBlock *Entry = Order.blocks().front();
  SmallPtrSet<const BasicBlock *, 16> InCycle;
  for (auto Component = scc_begin(Entry->getParent()); !Component.isAtEnd(); ++Component)
    if (Component.hasCycle())
      InCycle.insert(Component->begin(), Component->end());

  BitVector Needs(Order.blocks().size());
  for (const Local *L : Locals)
    for (const Use &U : L->Alloca->uses())
      if (!isa<LifetimeIntrinsic>(U.getUser()))
        Needs.set(Order.numberOf(blockOf(U)));

  SmallVector<BasicBlock *, 2> Sites;
  auto Reaches = [&](BasicBlock *From, BasicBlock *To) {
    return Order.reachableFrom(From)[Order.numberOf(To)];
  };
  unsigned Rounds = 0;
  for (unsigned Number : Needs.set_bits()) {
    BasicBlock *Site = Order.blocks()[Number];
    if (any_of(Sites, [&](BasicBlock *Other) { return Dominators.dominates(Other, Site); }))
      continue;
    // Rises until it is in no cycle and shares no path with another site, absorbing those that it
    // does.
    for (;;) {
      while (InCycle.contains(Site))
        Site = Dominators.getNode(Site)->getIDom()->getBlock();
      auto *Rival = find_if(
          Sites, [&](BasicBlock *Other) { return Reaches(Other, Site) || Reaches(Site, Other); });
      if (Rival == Sites.end() && Sites.size() < MostSites)
        break;
      Rival = Rival == Sites.end() ? std::prev(Rival) : Rival;
      Site = Dominators.findNearestCommonDominator(Site, *Rival);
      Sites.erase(Rival);
    }
    Sites.push_back(Site);
    if (++Rounds == MostRounds)
      return {Entry};
  }
  if (Sites.empty())
    Sites.push_back(Entry);
  return Sites;
}
