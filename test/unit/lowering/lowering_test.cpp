// Liveness, packing and layout, and that the verifier notices when a layout is spoilt.
#include "Packing.h"
#include "Plan.h"
#include "Verify.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace lull;

namespace {

class Planned : public testing::Test {
protected:
  void plan(const std::string &Definition) {
    SMDiagnostic Fault;
    M = parseAssemblyString(
        "declare i32 @lull_yield()\ndeclare i64 @make()\ndeclare void @use(...)\n" + Definition,
        Fault, Context);
    ASSERT_TRUE(M) << Fault.getMessage().str();
    Options Opts;
    Opts.Form = Options::FormChoice::General;
    Opts.Verify = true;
    Plan = std::move(planModule(*M, Opts).Functions.at(0));
  }

  Value *value(StringRef Name) const { return Plan.F->getValueSymbolTable()->lookup(Name); }

  SavedValue &saved(StringRef Name) {
    return *find_if(Plan.Layout.Values, [&](SavedValue &V) { return V.Value == value(Name); });
  }

  std::vector<unsigned> crossed(StringRef Name) const {
    SmallVector<unsigned> Found = Flow(*Plan.F, Plan.States).awaitsCrossed(*value(Name)).value();
    sort(Found);
    return {Found.begin(), Found.end()};
  }

  std::string fault() const { return findLayoutFault(Plan, LocalOverlaps(*Plan.F, {})); }

  LLVMContext Context;
  std::unique_ptr<Module> M;
  FunctionPlan Plan;
};

using Awaits = std::vector<unsigned>;

constexpr const char *Branches = R"(
  define void @f(i1 %which, i64 %left, i64 %both) {
    %local = alloca i64
    call void (...) @use(i64 %both)
    br i1 %which, label %a, label %b
  a:
    call i32 @lull_yield()
    call void (...) @use(i64 %left, i64 %both)
    ret void
  b:
    %right = call i64 @make()
    %status = call i32 @lull_yield()
    call void (...) @use(i64 %right, i64 %both, i32 %status, ptr %local)
    ret void
  })";

TEST_F(Planned, ValuesAreLiveOnlyAtTheAwaitsBeforeTheirUses) {
  plan(Branches);
  EXPECT_EQ(crossed("which"), Awaits{});
  EXPECT_EQ(crossed("left"), Awaits{0});
  EXPECT_EQ(crossed("right"), Awaits{1});
  EXPECT_EQ(crossed("both"), (Awaits{0, 1}));
  EXPECT_EQ(crossed("status"), Awaits{});
}

TEST_F(Planned, ValuesOfDifferentAwaitsShareASlot) {
  plan(Branches);
  EXPECT_EQ(saved("left").Offset, saved("right").Offset);
  EXPECT_NE(saved("left").Offset, saved("both").Offset);
  EXPECT_EQ(Plan.Layout.Slots.size(), 2U);
}

TEST_F(Planned, AUseInALoopIsLiveAcrossTheAwaitThatFollowsIt) {
  plan(R"(
    define void @f(i64 %outer) {
    entry:
      br label %loop
    loop:
      %turn = phi i64 [ 0, %entry ], [ %next, %loop ]
      %next = add i64 %turn, %outer
      call i32 @lull_yield()
      br label %loop
    })");
  EXPECT_EQ(crossed("outer"), Awaits{0});
  EXPECT_EQ(crossed("next"), Awaits{0});
  EXPECT_EQ(crossed("turn"), Awaits{});
  Flow Order(*Plan.F, Plan.States);
  EXPECT_EQ(Order.spanOf(*value("outer")).Last.first, Order.blocks().size() - 1);
}

TEST_F(Planned, SlotsStayBoundedWhenManyValuesCrossManyAwaits) {
  std::string Makes;
  std::string Uses;
  for (int Index = 0; Index != 400; ++Index) {
    Makes += "%v" + std::to_string(Index) + " = call i64 @make()\n";
    Uses += "call i32 @lull_yield()\ncall void (...) @use(i64 %v" + std::to_string(Index) + ")\n";
  }
  plan("define void @f() {\n" + Makes + Uses + "ret void }");
  EXPECT_EQ(Plan.Layout.Values.size(), 400U);
  EXPECT_LE(Plan.Layout.Slots.size(), 6U);
  EXPECT_EQ(Plan.Layout.Size, 32U + 400 * 8);
}

TEST_F(Planned, VerifierFindsValuesThatShareBytes) {
  plan(Branches);
  ASSERT_EQ(fault(), "");
  saved("both").Offset = saved("left").Offset + 4;
  EXPECT_NE(fault().find("shares bytes"), std::string::npos);
}

TEST_F(Planned, VerifierFindsAValueThatIsNotSaved) {
  plan(Branches);
  saved("both").Awaits = {1};
  EXPECT_EQ(fault(), "'both' is live across an await but is not saved");
}

TEST_F(Planned, VerifierFindsASavedStackAddress) {
  plan(Branches);
  auto *Right = cast<Instruction>(value("right"));
  Right->replaceAllUsesWith(
      new PtrToIntInst(value("local"), Right->getType(), "address", Right->getIterator()));
  EXPECT_EQ(fault(), "'address' is a stack address");
}

TEST(Packing, ItemsThatLiveTogetherNeverOverlap) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (int Round = 0; Round != 200; ++Round) {
    std::vector<uint64_t> Offsets(1 + Random() % 30);
    std::vector<PackedItem> Items;
    for (uint64_t &Offset : Offsets) {
      unsigned First = Random() % 20;
      Items.push_back({1 + Random() % 40,
                       Align(uint64_t{1} << Random() % 5),
                       {{First, 0}, {First + Random() % 6, 0}},
                       &Offset});
    }
    uint64_t End = pack(Items, 20);
    for (const PackedItem &A : Items) {
      EXPECT_TRUE(*A.Offset >= 20 && *A.Offset + A.Size <= End &&
                  isAligned(A.Alignment, *A.Offset));
      for (const PackedItem &B : Items)
        EXPECT_TRUE(&A == &B || A.Lifetime.Last < B.Lifetime.First ||
                    B.Lifetime.Last < A.Lifetime.First || *A.Offset + A.Size <= *B.Offset ||
                    *B.Offset + B.Size <= *A.Offset);
    }
  }
}

TEST(Packing, ItemsThatFollowEachOtherTakeTheRoomOfTheLargest) {
  uint64_t First = 0;
  uint64_t Second = 0;
  EXPECT_EQ(
      pack({{8, Align(8), {{0, 0}, {1, 3}}, &First}, {64, Align(8), {{1, 4}, {2, 0}}, &Second}}, 0),
      64U);
  EXPECT_EQ(First, Second);
}

} // namespace
