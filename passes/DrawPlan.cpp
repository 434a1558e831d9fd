// One box for each function, with its states and the ways between them. A dashed edge leads from an
// await to the function that it calls.
#include "Printers.h"

#include "Names.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace lull;

namespace {

/// A label in which a name means nothing to Graphviz.
std::string label(ArrayRef<std::string> Lines) {
  std::string Text;
  for (const std::string &Line : Lines) {
    if (!Line.empty() && !Text.empty())
      Text += "\\n";
    for (char Character : Line) {
      if (Character == '"' || Character == '\\')
        Text += '\\';
      Text += Character == '&' ? "&amp;" : std::string(1, Character);
    }
  }
  return "label=\"" + Text + "\"";
}

class Drawing {
public:
  Drawing(const ModulePlan &Plan, raw_ostream &Out) : Out(Out) {
    for (const FunctionPlan &Function : Plan.Functions)
      Numbers.try_emplace(Function.F, Numbers.size());
  }

  void drawFunction(const FunctionPlan &Plan) {
    Prefix = "f" + utostr(Numbers.lookup(Plan.F)) + "_";
    NodeAt.clear();
    Out << "  subgraph cluster_" << Prefix << " {\n    "
        << label({Plan.Name,
                  Plan.States.empty() ? "no frame" : utostr(Plan.Layout.Size) + "-byte frame",
                  Plan.Pins.Size != 0 ? utostr(Plan.Pins.Size) + " bytes pinned" : ""})
        << ";\n    " << Prefix << "start [label=start, shape=oval];\n";
    for (auto [State, A] : enumerate(Plan.States))
      drawAwait(*A.Call, "state " + utostr(State));
    for (const Await &A : Plan.LastActs)
      drawAwait(*A.Call, "no state");
    for (const CallInst *Call : Plan.MustTailAwaits)
      drawAwait(*Call, "no state");

    Returns = false;
    drawTransitions(Prefix + "start", {&Plan.F->getEntryBlock()});
    for (const auto &[Block, Node] : NodeAt)
      drawTransitions(Node, SmallVector<const BasicBlock *>(successors(Block)),
                      isa<ReturnInst>(Block->getTerminator()));
    if (Returns)
      Out << "    " << Prefix << "return [label=return, shape=oval];\n";
    Out << "  }\n";
  }

  void drawCalls() { Out << Calls; }

private:
  void drawAwait(const CallBase &Call, const std::string &State) {
    std::string Node = Prefix + utostr(NodeAt.size());
    NodeAt[Call.getParent()] = Node;
    Out << "    " << Node << " [" << label({State, calleeName(Call), placeOf(Call.getDebugLoc())})
        << "];\n";
    if (auto Callee = Numbers.find(calleeOf(Call)); Callee != Numbers.end())
      Calls += "  " + Node + " -> f" + utostr(Callee->second) +
               "_start [style=dashed, color=steelblue, constraint=false];\n";
  }

  void drawTransitions(const std::string &From, SmallVector<const BasicBlock *> Pending,
                       bool ReachesReturn = false) {
    for (SmallPtrSet<const BasicBlock *, 16> Seen; !Pending.empty();) {
      const BasicBlock *Block = Pending.pop_back_val();
      if (!Seen.insert(Block).second)
        continue;
      if (const auto *Next = NodeAt.find(Block); Next != NodeAt.end()) {
        Out << "    " << From << " -> " << Next->second << ";\n";
        continue;
      }
      ReachesReturn |= isa<ReturnInst>(Block->getTerminator());
      append_range(Pending, successors(Block));
    }
    if (ReachesReturn)
      Out << "    " << From << " -> " << Prefix << "return;\n";
    Returns |= ReachesReturn;
  }

  raw_ostream &Out;
  DenseMap<const Function *, unsigned> Numbers;
  std::string Calls;
  // For the function being drawn.
  std::string Prefix;
  MapVector<const BasicBlock *, std::string> NodeAt;
  bool Returns = false;
};

} // namespace

void lull::drawPlan(const ModulePlan &Plan, raw_ostream &Out) {
  Out << "digraph lull {\n  graph [fontname=Helvetica, style=rounded, color=gray];\n"
         "  node [fontname=Helvetica, shape=box];\n";
  Drawing Picture(Plan, Out);
  for (const FunctionPlan &Function : Plan.Functions)
    Picture.drawFunction(Function);
  Picture.drawCalls();
  Out << "}\n";
}
