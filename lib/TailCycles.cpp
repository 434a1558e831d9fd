#include "TailCycles.h"

#include "llvm/ADT/SCCIterator.h"

#include <map>

using namespace llvm;
using namespace lull;

namespace {

/// A function, or with none, the entries of all functions of one type.
struct Node {
  const Function *F = nullptr;
  SmallVector<Node *, 2> Callees;
};

} // namespace

template <> struct llvm::GraphTraits<Node *> {
  using NodeRef = Node *;
  using ChildIteratorType = Node **;
  static NodeRef getEntryNode(Node *Root) { return Root; }
  static ChildIteratorType child_begin(NodeRef N) { return N->Callees.begin(); }
  static ChildIteratorType child_end(NodeRef N) { return N->Callees.end(); }
};

DenseSet<const Function *> lull::findTailCyclesThroughEntries(ArrayRef<FunctionPlan> Plans,
                                                              const Bodies &All) {
  Node Root;
  std::map<const void *, Node> Nodes;
  for (const FunctionPlan &Plan : Plans) {
    Node &Own = Nodes[Plan.F];
    Own.F = Plan.F;
    Root.Callees.push_back(&Own);
    if ((!Plan.F->hasLocalLinkage() && !Plan.F->hasHiddenVisibility()) || Plan.F->hasAddressTaken())
      Nodes[Plan.F->getFunctionType()].Callees.push_back(&Own);

    // A forced tail call goes through an entry, whatever its callee.
    for (const CallInst *Call : Plan.MustTailAwaits)
      Own.Callees.push_back(&Nodes[Call->getFunctionType()]);
    for (const Await &A : Plan.LastActs) {
      if (!A.Call->isTailCall() || !isa<ReturnInst>(A.After->getTerminator()))
        continue;
      const void *Callee = calleeOf(*A.Call);
      Own.Callees.push_back(&Nodes[All.targetOf(*A.Call) ? Callee : A.Call->getFunctionType()]);
    }
  }

  DenseSet<const Function *> Found;
  for (auto Component = scc_begin(&Root); !Component.isAtEnd(); ++Component)
    if (any_of(*Component, [](const Node *N) { return !N->F; }))
      for (const Node *N : *Component)
        Found.insert(N->F);
  return Found;
}
