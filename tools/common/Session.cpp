//===- Session.cpp - From a user's text to IR and reports -----------------===//

#include "Session.h"

#include "CrashGuard.h"
#include "Nvcc.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Target/Compile.h"
#include "swz/Target/Resources.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"

using llvm::Expected;

namespace mlir::swz {

static void printDiagnostic(raw_ostream &os, Diagnostic &diagnostic) {
  static constexpr std::array<StringLiteral, 4> kSeverities = {
      "note", "warning", "error", "remark"};
  if (auto file = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
    os << llvm::formatv("{0}:{1}:{2}: ", file.getFilename().getValue(),
                        file.getLine(), file.getColumn());
  os << kSeverities[static_cast<size_t>(diagnostic.getSeverity())] << ": "
     << diagnostic << '\n';
  for (Diagnostic &note : diagnostic.getNotes())
    printDiagnostic(os, note);
}

MLIRContext *Session::getContext(MLIRContext::Threading threading) {
  if (context)
    return context.get();
  DialectRegistry registry;
  // The code around the kernels can be in any of upstream's dialects.
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerDialects(registry);
  context = std::make_unique<MLIRContext>(registry, threading);
  context->printOpOnDiagnostic(false);
  context->getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    printDiagnostic(diagnostics, diagnostic);
  });
  return context.get();
}

/// Puts the SSA name of each memref and each parameter of a function into its
/// location, unless that has a name. Reports and flags refer to them by it.
static void nameValues(Block &top, const AsmParserState &state) {
  auto name = [](Value value, SMRange token) {
    bool isParameter = isa<BlockArgument>(value) &&
                       value.getParentBlock()->isEntryBlock() &&
                       isa_and_present<FunctionOpInterface>(
                           value.getParentBlock()->getParentOp());
    if (!token.isValid() ||
        !(isParameter || isa<MemRefType>(value.getType())) ||
        value.getLoc()->findInstanceOf<NameLoc>())
      return;
    StringRef text(token.Start.getPointer(),
                   token.End.getPointer() - token.Start.getPointer());
    if (text.consume_front("%"))
      value.setLoc(NameLoc::get(StringAttr::get(value.getContext(), text),
                                value.getLoc()));
  };
  top.walk([&](Block *block) {
    if (const auto *definition = state.getBlockDef(block))
      for (auto [value, argument] :
           llvm::zip(block->getArguments(), definition->arguments))
        name(value, argument.loc);
    for (Operation &op : *block)
      if (const auto *definition = state.getOpDef(&op);
          definition && definition->resultGroups.size() == 1)
        name(op.getResult(0), definition->resultGroups.front().definition.loc);
  });
}

static OwningOpRef<ModuleOp>
parseWithNames(const std::shared_ptr<llvm::SourceMgr> &source,
               MLIRContext *context) {
  const llvm::MemoryBuffer *contents =
      source->getMemoryBuffer(source->getMainFileID());
  if (isBytecode(*contents))
    return parseSourceFile<ModuleOp>(source, context);
  Block block;
  AsmParserState state;
  if (failed(parseAsmSourceFile(*source, &block, context, &state)))
    return {};
  nameValues(block, state);
  return mlir::detail::constructContainerOpForParserIfNecessary<ModuleOp>(
      &block, context,
      FileLineColLoc::get(context, contents->getBufferIdentifier(), 0, 0));
}

Expected<OwningOpRef<ModuleOp>>
Session::parseModule(std::unique_ptr<llvm::MemoryBuffer> contents,
                     StringRef path) {
  if (contents->getBuffer().trim().empty())
    return fail("'{0}' is empty", path);
  auto source = std::make_shared<llvm::SourceMgr>();
  source->AddNewSourceBuffer(std::move(contents), SMLoc());
  // Some of upstream's verifiers crash on ops that they should refuse.
  OwningOpRef<ModuleOp> module;
  runBlamingInput(("MLIR's parser or verifier crashed on '" + path + "'").str(),
                  [&] { module = parseWithNames(source, getContext()); });
  if (!module)
    return reported();
  return module;
}

/// MLIR's name for a type that Triton's language calls `name`, or else `name`.
static StringRef getMlirName(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Cases({"fp4", "e2m1"}, "f4E2M1FN")
      .Cases({"fp8", "e4m3", "fp8e4nv", "float8e4nv"}, "f8E4M3FN")
      .Cases({"e5m2", "fp8e5", "float8e5"}, "f8E5M2")
      .Cases({"fp8e4b8", "float8e4b8"}, "f8E4M3FNUZ")
      .Cases({"fp8e5b16", "float8e5b16"}, "f8E5M2FNUZ")
      // MLIR has no such float, so Triton keeps it in integers too.
      .Cases({"fp8e4b15", "float8e4b15"}, "i8")
      .Cases({"fp16", "float16"}, "f16")
      .Case("bfloat16", "bf16")
      .Cases({"fp32", "float32"}, "f32")
      .Cases({"fp64", "float64"}, "f64")
      .Case("bool", "i1")
      .Case("complex64", "complex<f32>")
      .Case("complex128", "complex<f64>")
      .Default(name);
}

Expected<Type> Session::parseElementType(StringRef text) {
  ScopedDiagnosticHandler silence(getContext(), [](Diagnostic &) {});
  Type type = parseType(getMlirName(text), getContext());
  if (!type || !getElementBytes(type))
    return fail("'{0}' is not an element type such as i8, f16 or f32", text);
  return type;
}

int64_t getPackedBits(Type element) {
  if (element.isIntOrFloat() && element.getIntOrFloatBitWidth() < CHAR_BIT)
    return element.getIntOrFloatBitWidth();
  return getElementBytes(element) * CHAR_BIT;
}

void Session::readSources(const ConflictReport &report) {
  constexpr uint64_t kMaxBytes = 16 << 20;
  llvm::DenseSet<StringRef> tried;
  for (unsigned id = 1; id <= sources.getNumBuffers(); ++id)
    tried.insert(sources.getMemoryBuffer(id)->getBufferIdentifier());
  for (const KernelReport &kernel : report.kernels)
    for (const AccessReport &access : kernel.accesses)
      access.location->walk([&](Location part) {
        auto file = dyn_cast<FileLineColLoc>(part);
        llvm::sys::fs::file_status status;
        if (!file || !tried.insert(file.getFilename()).second ||
            llvm::sys::fs::status(file.getFilename().getValue(), status) ||
            !is_regular_file(status) || status.getSize() > kMaxBytes)
          return WalkResult::advance();
        if (FileContents text = readFile(file.getFilename()))
          sources.AddNewSourceBuffer(std::move(*text), SMLoc());
        else
          llvm::consumeError(text.takeError());
        return WalkResult::advance();
      });
}

/// Empty if there is no `ptxas`, if it fails, or if it would take long.
static std::optional<int64_t> countPtxRegisters(StringRef ptx, StringRef symbol,
                                                StringRef toolkit) {
  constexpr size_t kMaxBytes = 1 << 20;
  if (ptx.size() > kMaxBytes)
    return std::nullopt;
  StringRef arch = ptx.split("\n.target").second.ltrim();
  auto size = llvm::expectedToOptional(measureMachineCode(
      ptx, symbol, arch.take_front(arch.find_first_of(", \t\r\n")), toolkit));
  if (!size || !*size)
    return std::nullopt;
  return (*size)->registers;
}

Expected<ConflictReport>
Session::countConflicts(std::unique_ptr<llvm::MemoryBuffer> contents,
                        StringRef path, const ConflictOptions &options,
                        const CompileOptions &layouts) {
  if (contents->getBuffer().starts_with("\177ELF"))
    return fail("'{0}' is compiled code, whose PTX swz can take only from a "
                "regular file",
                path);
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(contents->getBuffer(),
                                           contents->getBufferIdentifier()),
      SMLoc());
  std::optional<ConflictReport> report;
  StringRef missing = "no .entry";
  if (path.ends_with(".ptx") || isPtx(contents->getBuffer())) {
    if (layouts.autoSwizzle || !layouts.layouts.empty())
      return fail("only MLIR can be given layouts, but '{0}' is PTX or CUDA",
                  path);
    ConflictOptions withPtxas = options;
    withPtxas.countRegisters = [&](StringRef symbol) {
      return countPtxRegisters(contents->getBuffer(), symbol, layouts.toolkit);
    };
    report = analyzePtxConflicts(
        *contents, getContext(MLIRContext::Threading::ENABLED), withPtxas);
  } else if (auto module = parseModule(std::move(contents), path)) {
    if (failed(applyLayoutOptions(**module, layouts)))
      return reported();
    ConflictOptions forArch = options;
    forArch.arch = layouts.arch;
    report = analyzeConflicts(**module, forArch);
    missing = "no gpu.func marked kernel, no gpu.launch, and no function with "
              "gpu.known_block_size";
  } else {
    return module.takeError();
  }
  if (!report)
    return reported();
  readSources(*report);
  if (report->kernels.empty() && !options.isOneOfSeveral)
    return fail("'{0}' has no kernel: {1}", path,
                isCudaSource(path)
                    ? "no __global__ function, or only templates that "
                      "nothing instantiates"
                    : missing);
  return std::move(*report);
}

} // namespace mlir::swz
