#include "Printers.h"

#include "Names.h"
#include "Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace lull;

namespace {

struct Row {
  uint64_t Offset;
  uint64_t Size;
  std::string Text;
};

void printRows(std::vector<Row> Rows, raw_ostream &Out) {
  stable_sort(Rows, [](const Row &Left, const Row &Right) { return Left.Offset < Right.Offset; });
  for (auto [Index, R] : enumerate(Rows)) {
    bool IsShared = Index > 0 && Rows[Index - 1].Offset == R.Offset;
    Out << "    " << right_justify(IsShared ? "shared" : utostr(R.Offset), 6) << " +"
        << left_justify(utostr(R.Size), 4) << ' ' << R.Text << '\n';
  }
}

void printAwait(const Twine &Label, const CallBase &Call, raw_ostream &Out) {
  Out << "  " << Label << ": " << calleeName(Call);
  for (const DILocation *Place = Call.getDebugLoc(); Place; Place = Place->getInlinedAt())
    Out << (Place == Call.getDebugLoc().get() ? " at " : ", inlined at ") << placeOf(Place);
  Out << (isa<InvokeInst>(Call) ? ", with a landing pad\n" : "\n");
}

void printFrame(const FunctionPlan &Plan, raw_ostream &Out) {
  const DataLayout &DL = Plan.F->getDataLayout();
  unsigned Header = abi::frame::state.on(DL.getPointerSize());
  std::vector<Row> Rows{{0, Header, "(header)"}};
  if (Plan.hasStateField())
    Rows.push_back({Header, sizeof(uint32_t), "(state)"});
  for (const SavedValue &Saved : Plan.Layout.Values) {
    SmallVector<unsigned> States(Saved.Awaits);
    sort(States);
    std::string Where = States.empty()       ? "at home"
                        : States.size() == 1 ? "in state "
                                             : "in states ";
    Where += join(map_range(States, [](unsigned State) { return utostr(State); }), " ");
    std::string Name =
        is_contained(Plan.Pins.Pushes, Saved.Value) ? "(pinned block)" : valueName(*Saved.Value);
    Rows.push_back(
        {Saved.Offset, DL.getTypeStoreSize(Saved.Value->getType()), Name + ", " + Where});
  }
  for (const Local &L : Plan.Locals)
    if (L.Place == Placement::Movable)
      Rows.push_back({L.Offset, L.Size, L.Name + ", a local at home"});
  Out << "  frame: " << Plan.Layout.Size << " bytes\n";
  printRows(std::move(Rows), Out);
}

void printPinned(const FunctionPlan &Plan, raw_ostream &Out) {
  std::vector<Row> Rows;
  for (const Local &L : Plan.Locals)
    if (L.Place == Placement::Pinned && !L.IsSeparate)
      Rows.push_back({L.Offset, L.Size, L.Name + ": " + describe(L.Reason).str()});
  Out << "  pinned: " << Plan.Pins.Size << " bytes, with a " << abi::pin::header_size
      << "-byte header\n";
  printRows(std::move(Rows), Out);
  for (const Local &L : Plan.Locals)
    if (L.IsSeparate)
      Out << "     apart       " << L.Name << ": " << describe(L.Reason) << '\n';
}

} // namespace

void lull::printPlan(const ModulePlan &Plan, raw_ostream &Out) {
  for (const FunctionPlan &Function : Plan.Functions) {
    Out << Function.Name << ": " << formName(Function.Shape) << " form\n"
        << "  cause: " << describeCause(*Function.F, Plan.Graph) << '\n';
    for (auto [State, A] : enumerate(Function.States))
      printAwait("state " + Twine(State), *A.Call, Out);
    for (const Await &A : Function.LastActs)
      printAwait("no state", *A.Call, Out);
    for (const CallInst *Call : Function.MustTailAwaits)
      printAwait("no state", *Call, Out);
    if (!Function.States.empty())
      printFrame(Function, Out);
    if (Function.Pins.Size != 0)
      printPinned(Function, Out);
  }
  for (const auto &[F, Found] : Plan.Blocked)
    Out << sourceName(*F) << ": not lowered, because it " << Found.What << '\n';
}
