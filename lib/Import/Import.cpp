//===- Import.cpp - PTX as MLIR -------------------------------------------===//

#include "Import/Import.h"

#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "Import/Lexer.h"
#include "Import/Lifter.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::swz {

using namespace ptx;

std::string demangle(StringRef symbol) {
  // LLVM's demangler recurses, and its output can grow much faster than this.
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

/// Checks `given` against the `kernels` that have its parameter.
static llvm::Error checkArgument(const ArgumentValue &given, const File &file,
                                 ArrayRef<const Function *> kernels) {
  size_t most = 0;
  for (const Function *kernel : kernels) {
    most = std::max(most, kernel->parameters.size());
    if (given.index >= kernel->parameters.size())
      continue;
    const Variable &parameter = file.variables[kernel->parameters[given.index]];
    auto bits =
        static_cast<unsigned>(std::clamp<int64_t>(parameter.bytes, 1, 8)) *
        CHAR_BIT;
    if (given.offset < 0 ||
        given.offset >= (parameter.isArray ? parameter.bytes : 1))
      return llvm::make_error<SyntaxError>(
          kernel->place, llvm::formatv("parameter {0} has no field at byte {1}",
                                       given.index, given.offset));
    if (!llvm::isIntN(bits, given.value) && !llvm::isUIntN(bits, given.value))
      return llvm::make_error<SyntaxError>(
          kernel->place,
          llvm::formatv("{0} does not fit the {1} bits of parameter {2}",
                        given.value, bits, given.index));
  }
  if (given.index < most)
    return llvm::Error::success();
  return llvm::make_error<SyntaxError>(
      kernels.front()->place,
      llvm::formatv("there is no parameter {0}: they count from 0, and the "
                    "kernel has {1}",
                    given.index, most));
}

static llvm::Expected<ImportedKernel> lift(const File &file,
                                           const Function &kernel,
                                           ArrayRef<ArgumentValue> arguments,
                                           MLIRContext *context) {
  Location loc = FileLineColLoc::get(context, file.name, kernel.place.line,
                                     kernel.place.column);
  ImportedKernel result{demangle(kernel.name), kernel.name.str(), loc,
                        kernel.requiredBlock, kernel.largestBlock};
  llvm::Expected<FlatKernel> flat = flatten(file, kernel);
  if (!flat)
    return flat.takeError();
  Slice slice(*flat);
  if (!slice.hasSites())
    return result;
  result.module = ModuleOp::create(loc);
  auto b = ImplicitLocOpBuilder::atBlockBegin(loc, result.module->getBody());
  b.setInsertionPointToStart(gpu::GPUModuleOp::create(b, "ptx").getBody());
  auto function =
      gpu::GPUFuncOp::create(b, "kernel", b.getFunctionType({}, {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  if (llvm::Error error = Lifter(file, *flat, slice, arguments, function).run())
    return error;
  return result;
}

static llvm::Error liftAll(llvm::MemoryBufferRef ptx, MLIRContext *context,
                           const ConflictOptions &options,
                           function_ref<llvm::Error(ImportedKernel)> visit) {
  llvm::Expected<File> file = parse(ptx.getBuffer(), ptx.getBufferIdentifier());
  if (!file)
    return file.takeError();
  SmallVector<const Function *> all, chosen;
  for (const Function &function : file->functions)
    if (function.isKernel && function.hasBody)
      all.push_back(&function);
  llvm::copy_if(all, std::back_inserter(chosen), [&](const Function *kernel) {
    return options.kernel.empty() || isCalled(kernel->name, options.kernel);
  });
  if (chosen.empty())
    return all.empty() ? llvm::Error::success()
                       : failToFindKernel(options.kernel,
                                          llvm::map_to_vector(
                                              all, [](const Function *kernel) {
                                                return demangle(kernel->name);
                                              }));
  for (const ArgumentValue &given : options.arguments)
    if (llvm::Error error = checkArgument(given, *file, chosen))
      return error;
  for (const Function *kernel : chosen) {
    llvm::Expected<ImportedKernel> lifted =
        lift(*file, *kernel, options.arguments, context);
    if (llvm::Error error =
            lifted ? visit(std::move(*lifted)) : lifted.takeError())
      return error;
  }
  return llvm::Error::success();
}

llvm::Error importPtx(llvm::MemoryBufferRef ptx, MLIRContext *context,
                      const ConflictOptions &options,
                      function_ref<llvm::Error(ImportedKernel)> visit) {
  loadCreatedDialects(context);
  context->loadDialect<cf::ControlFlowDialect, gpu::GPUDialect>();
  return llvm::handleErrors(
      liftAll(ptx, context, options, visit), [&](const SyntaxError &error) {
        return failAt(FileLineColLoc::get(context, ptx.getBufferIdentifier(),
                                          error.place.line, error.place.column),
                      "{0}", error.text);
      });
}

bool isPtx(StringRef text) { return Lexer(text).peek().starts_with("."); }

} // namespace mlir::swz
