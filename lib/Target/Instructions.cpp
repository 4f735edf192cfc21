//===- Instructions.cpp - The instructions that each GPU has --------------===//
//
// LLVM ends the process when it meets an intrinsic that the GPU or the PTX
// version lacks, and cannot be asked beforehand. So
// `scripts/instruction_table.py` asks it about every intrinsic, each in a
// process of its own, has `ptxas` confirm the answers, and writes them to
// Instructions.inc.
//
// An NVVM op is translated by itself to learn which intrinsic it is. Intrinsics
// are named after their instructions, so the table serves inline PTX as well.
//
//===----------------------------------------------------------------------===//

#include "Target/Instructions.h"

#include "IR/Diagnostics.h"
#include "Layout/Hardware.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

namespace mlir::swz {

namespace {

/// What the instructions whose names start with the words of `prefix` need,
/// unless a longer prefix says more.
struct Requirement {
  StringLiteral prefix;
  /// "80+" for sm_80 and all after it, or a list such as "90a 100a".
  StringLiteral archs;
  /// 0 if each GPU's oldest version will do.
  int ptxVersion;

  bool isMetBy(const Arch &arch) const {
    StringRef list = archs;
    int first = 0;
    if (list.consume_back("+") && !list.getAsInteger(10, first))
      return arch.version >= first;
    return llvm::is_contained(llvm::split(list, ' '), arch.name.drop_front(3));
  }

  std::string describe() const {
    StringRef list = archs;
    if (list.consume_back("+"))
      return ("sm_" + list + " or later").str();
    return (list.contains(' ') ? "one of sm_" : "sm_") +
           llvm::join(llvm::split(list, ' '), ", sm_");
  }
};

} // namespace

static const Requirement *findRequirement(StringRef name) {
  static constexpr Requirement kRows[] = {
#include "Target/Instructions.inc"
  };
  std::string words = name.str();
  llvm::replace(words, '_', '.');
  for (StringRef prefix = words; !prefix.empty();
       prefix =
           prefix.take_front(prefix.contains('.') ? prefix.rfind('.') : 0)) {
    const Requirement *row = llvm::partition_point(
        kRows, [&](const Requirement &other) { return other.prefix < prefix; });
    if (row != std::end(kRows) && row->prefix == prefix)
      return row;
  }
  return nullptr;
}

/// The functions that the NVVM op `op` calls once it is LLVM IR.
static SmallVector<std::string> getCallees(Operation *op) {
  OpBuilder b(op->getContext());
  OwningOpRef<ModuleOp> scratch = ModuleOp::create(op->getLoc());
  b.setInsertionPointToStart(scratch->getBody());
  auto function = LLVM::LLVMFuncOp::create(
      b, op->getLoc(), "probe",
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()),
                                  llvm::to_vector(op->getOperandTypes())));
  b.setInsertionPointToStart(function.addEntryBlock(b));
  IRMapping operands;
  for (auto [operand, argument] :
       llvm::zip(op->getOperands(), function.getArguments()))
    if (auto constant = operand.getDefiningOp<LLVM::ConstantOp>())
      b.clone(*constant, operands);
    else
      operands.map(operand, argument);
  b.clone(*op, operands);
  LLVM::ReturnOp::create(b, op->getLoc(), ValueRange());

  llvm::LLVMContext context;
  SmallVector<std::string> names;
  if (std::unique_ptr<llvm::Module> module = translateModuleToLLVMIR(
          *scratch, context, "probe", /*disableVerification=*/true))
    for (const llvm::Function &callee : *module)
      names.push_back(callee.getName().str());
  return names;
}

/// The mnemonics in a piece of PTX, and some operands that look like one.
static SmallVector<std::string> getMnemonics(StringRef code) {
  static const llvm::Regex kMnemonic(
      "(^|[^[:alnum:]_.%$])([a-z][a-z0-9_]*(\\.[[:alnum:]_]+)+)");
  SmallVector<std::string> names;
  for (SmallVector<StringRef> match; kMnemonic.match(code, &match);
       code = code.drop_front(match[0].end() - code.begin()))
    // LLVM has intrinsics only for the newest forms of these two.
    if (!match[2].starts_with("neg.") && !match[2].starts_with("prefetch"))
      names.push_back(match[2].str());
  return names;
}

/// The names under which the table may know what `op` becomes.
static SmallVector<std::string> getInstructions(Operation *op) {
  if (auto code = dyn_cast<LLVM::InlineAsmOp>(op))
    return getMnemonics(code.getAsmString());
  if (auto builder = dyn_cast<NVVM::BasicPtxBuilderInterface>(op);
      builder && !builder.hasIntrinsic())
    return getMnemonics(builder.getPtx());
  SmallVector<std::string> callees, names;
  if (auto call = dyn_cast<LLVM::CallIntrinsicOp>(op))
    callees = {call.getIntrin().str()};
  else if (auto call = dyn_cast<LLVM::CallOp>(op))
    callees = {call.getCallee().value_or("").str()};
  else
    callees = getCallees(op);
  for (StringRef callee : callees)
    if (callee.consume_front("llvm.nvvm."))
      names.push_back(callee.str());
  return names;
}

/// For LLVM's own memory ops, which are no intrinsics.
static const Requirement *findRequirement(Operation *op) {
  static constexpr Requirement kCluster{"", "90+", 0},
      kWideAtomic{"", "90+", 84};
  if (!isa<LLVM::LoadOp, LLVM::StoreOp, LLVM::AtomicRMWOp,
           LLVM::AtomicCmpXchgOp, LLVM::FenceOp>(op))
    return nullptr;
  auto ordering = op->getAttrOfType<LLVM::AtomicOrderingAttr>("ordering");
  bool isAtomic =
      isa<LLVM::AtomicCmpXchgOp>(op) ||
      (ordering && ordering.getValue() != LLVM::AtomicOrdering::not_atomic);
  auto scope = op->getAttrOfType<StringAttr>("syncscope");
  bool isInCluster = scope && scope == "cluster";
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults())) {
    if (isAtomic && value.getType().isInteger(128))
      return &kWideAtomic;
    auto pointer = dyn_cast<LLVM::LLVMPointerType>(value.getType());
    isInCluster |= pointer && pointer.getAddressSpace() == kClusterSpace;
  }
  return isInCluster ? &kCluster : nullptr;
}

llvm::Expected<int> choosePtxVersion(Operation *top, const Arch &arch) {
  // Ops that agree in all of this become the same instruction.
  DenseSet<std::tuple<OperationName, Attribute, Type>> seen;
  SmallVector<Operation *> ops;
  top->walk([&](Operation *op) {
    if ((isa_and_present<NVVM::NVVMDialect>(op->getDialect()) ||
         isa<LLVM::InlineAsmOp, LLVM::CallIntrinsicOp, LLVM::CallOp>(op) ||
         findRequirement(op)) &&
        seen.insert({op->getName(), op->getAttrDictionary(),
                     FunctionType::get(op->getContext(), op->getOperandTypes(),
                                       op->getResultTypes())})
            .second)
      ops.push_back(op);
  });

  int version = arch.ptxVersion;
  for (Operation *op : ops) {
    StringRef own = op->getName().getStringRef();
    SmallVector<std::pair<std::string, const Requirement *>> needs;
    if (const Requirement *needed = findRequirement(op))
      needs.emplace_back(own, needed);
    else
      for (StringRef name : getInstructions(op))
        needs.emplace_back(isa<NVVM::NVVMDialect>(op->getDialect()) ? own
                                                                    : name,
                           findRequirement(name));
    for (const auto &[name, needed] : needs) {
      if (needed && !needed->isMetBy(arch))
        return failAt(op->getLoc(),
                      "'{0}' needs {1}, but the architecture is {2}", name,
                      needed->describe(), arch.name);
      version = std::max(version, needed ? needed->ptxVersion : 0);
    }
  }
  return version;
}

void registerNvvmTranslations(DialectRegistry &registry) {
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

} // namespace mlir::swz
