// Shows a module's plan to a person.
#pragma once

#include "Plan.h"

namespace lull {

/// Each function's states and frame layout, as text.
void printPlan(const ModulePlan &Plan, llvm::raw_ostream &Out);

/// The state machines and the calls between them, for Graphviz.
void drawPlan(const ModulePlan &Plan, llvm::raw_ostream &Out);

} // namespace lull
