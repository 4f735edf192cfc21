//===- InlineForms.cpp - Intrinsics that LLVM lacks on a GPU --------------===//

#include "Target/Serializer/InlineForms.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace mlir::swz {

namespace {

/// On `archs`, a list such as "75 80", the intrinsic is written as `text`,
/// which is what LLVM makes of it for other GPUs.
struct InlineForm {
  StringLiteral intrinsic, archs, text, constraints;
};

} // namespace

void useInlineForms(Module &code, const Arch &arch) {
  static constexpr InlineForm kForms[] = {
#include "Target/InlineForms.inc"
  };
  for (const InlineForm &form : kForms) {
    Function *callee = code.getFunction(("llvm.nvvm." + form.intrinsic).str());
    if (!callee ||
        !is_contained(split(form.archs, ' '), arch.name.drop_front(3)))
      continue;
    auto *text = InlineAsm::get(callee->getFunctionType(), form.text,
                                form.constraints, /*hasSideEffects=*/true);
    for (User *user : make_early_inc_range(callee->users())) {
      auto *call = cast<CallInst>(user);
      call->setCalledOperand(text);
      if (callee->isConvergent())
        call->setConvergent();
    }
    callee->eraseFromParent();
  }
}

} // namespace mlir::swz
