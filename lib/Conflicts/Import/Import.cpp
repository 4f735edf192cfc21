//===- Import.cpp - PTX as MLIR -------------------------------------------===//

#include "Conflicts/Import/Import.h"

#include "Conflicts/Import/Launches.h"
#include "Conflicts/Import/Lexer.h"
#include "Conflicts/Import/Lifter.h"
#include "Conflicts/Import/Profile.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::swz {

std::string demangle(StringRef symbol) {
  // Under -rdc, a static function has its file's id, with a length, in front.
  size_t length = 0;
  if (StringRef rest = symbol;
      rest.consume_front("__nv_static_") && !rest.consumeInteger(10, length))
    symbol = rest.substr(1).substr(length).substr(1);
  // Limit the input: LLVM's demangler recurses, and its output can grow much
  // faster than its input.
  constexpr size_t kMaxLength = 2048;
  llvm::ItaniumPartialDemangler parts;
  std::string name = symbol.str();
  if (!symbol.starts_with("_Z") || symbol.size() > kMaxLength ||
      parts.partialDemangle(name.c_str()))
    return name;
  std::unique_ptr<char, decltype(&free)> text(
      parts.isFunction() ? parts.getFunctionName(nullptr, nullptr)
                         : parts.finishDemangle(nullptr, nullptr),
      free);
  // A variable in a function is known by its own name.
  StringRef whole = text ? text.get() : symbol;
  return (symbol.starts_with("_ZZ") && !parts.isFunction()
              ? whole.substr(whole.rfind(':') + 1)
              : whole)
      .str();
}

/// `wanted` can leave out namespaces, template arguments and spaces.
static bool isCalled(StringRef symbol, StringRef wanted) {
  auto squeeze = [](std::string text) {
    llvm::erase(text, ' ');
    return "::" + text;
  };
  std::string whole = squeeze(demangle(symbol)), end = squeeze(wanted.str());
  StringRef name = whole;
  return symbol == wanted || name.ends_with(end) ||
         name.split('<').first.ends_with(end);
}

llvm::Error failToFindKernel(StringRef wanted, ArrayRef<std::string> names) {
  constexpr size_t kListed = 12;
  return fail("there is no kernel '{0}', only {1}{2}", wanted,
              llvm::iterator_range(names.take_front(kListed)),
              names.size() > kListed
                  ? llvm::formatv(" and {0} more", names.size() - kListed).str()
                  : "");
}

void setClusterSize(Operation *kernel, ArrayRef<int64_t> sizes) {
  kernel->setAttr(NVVM::NVVMDialect::getClusterDimAttrName(),
                  DenseI32ArrayAttr::get(kernel->getContext(),
                                         llvm::to_vector_of<int32_t>(sizes)));
}

static llvm::Expected<ImportedKernel>
liftKernel(const ptx::File &file, const ptx::Function &kernel,
           ArrayRef<ArgumentValue> arguments, MLIRContext *context) {
  using namespace ptx;
  Location loc = FileLineColLoc::get(context, file.name, kernel.location.line,
                                     kernel.location.column);
  ImportedKernel result{demangle(kernel.name), kernel.name.str(), loc,
                        kernel.requiredBlock, kernel.largestBlock};
  llvm::Expected<FlatKernel> flat = flatten(file, kernel);
  if (!flat)
    return flat.takeError();
  Slice slice(file, *flat);
  if (!slice.hasSites())
    return result;
  result.module = ModuleOp::create(loc);
  auto b = ImplicitLocOpBuilder::atBlockBegin(loc, result.module->getBody());
  b.setInsertionPointToStart(gpu::GPUModuleOp::create(b, "ptx").getBody());
  auto function =
      gpu::GPUFuncOp::create(b, "kernel", b.getFunctionType({}, {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  file.getRules().attachTo(function);
  if (llvm::any_of(flat->steps, [](const Step &step) {
        return step.getOpcode().name == "mma" || step.getOpcode().has("mma");
      }))
    function->setAttr(kHasMmaAttrName, b.getUnitAttr());
  if (!kernel.cluster.empty())
    setClusterSize(function, kernel.cluster);
  if (llvm::Error error = Lifter(file, *flat, slice, arguments, function).run())
    return error;
  addProfile(file, *flat, function);
  result.arguments = arguments;
  return result;
}

static llvm::Error locate(llvm::Error errors, StringRef name,
                          MLIRContext *context) {
  return llvm::handleErrors(
      std::move(errors), [&](const ptx::SyntaxError &error) {
        return failAt(FileLineColLoc::get(context, name, error.location.line,
                                          error.location.column),
                      "{0}", error.text);
      });
}

llvm::Expected<PtxKernels> PtxKernels::parse(llvm::MemoryBufferRef text,
                                             MLIRContext *context,
                                             const ConflictOptions &options) {
  loadCreatedDialects(context);
  context->loadDialect<cf::ControlFlowDialect, gpu::GPUDialect>();
  StringRef name = text.getBufferIdentifier();
  PtxKernels result;
  result.file = std::make_shared<ptx::File>();
  result.context = context;
  if (llvm::Error error =
          ptx::parse(text.getBuffer(), name).moveInto(*result.file))
    return locate(std::move(error), name, context);
  SmallVector<const ptx::Function *> chosen;
  SmallVector<std::string> others;
  for (auto [index, function] : llvm::enumerate(result.file->functions)) {
    if (!function.isKernel || !function.hasBody)
      continue;
    if (!options.kernel.empty() && !isCalled(function.name, options.kernel)) {
      others.push_back(demangle(function.name));
      continue;
    }
    chosen.push_back(&function);
    result.chosen.push_back(index);
  }
  if (chosen.empty() && !others.empty() && !options.isOneOfSeveral)
    return failToFindKernel(options.kernel, others);
  if (llvm::Error error = resolveArguments(*result.file, chosen, options)
                              .moveInto(result.arguments))
    return locate(std::move(error), name, context);
  return result;
}

llvm::Expected<ImportedKernel> PtxKernels::lift(size_t index) {
  ptx::Function &kernel = file->functions[chosen[index]];
  llvm::Expected<ImportedKernel> lifted =
      liftKernel(*file, kernel, arguments[index], context);
  // Nothing calls a kernel, so free its body before tracing needs the memory.
  kernel.body = std::vector<ptx::Instruction>();
  if (!lifted)
    return locate(lifted.takeError(), file->name, context);
  return lifted;
}

bool isPtx(StringRef text) { return ptx::Lexer(text).peek().starts_with("."); }

} // namespace mlir::swz
