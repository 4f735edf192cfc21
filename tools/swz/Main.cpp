//===- Main.cpp - Finding the subcommand ----------------------------------===//

#include "Main.h"

#include "Command.h"
#include "CrashGuard.h"
#include "Version.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace mlir;
using namespace mlir::swz;

namespace {

struct Entry {
  StringLiteral name, summary, example;
  llvm::Error (*run)(Command &);
};

} // namespace

static constexpr std::array<Entry, 12> kCommands = {{
    {"gen transpose", "Print a transpose kernel as MLIR",
     "swz gen transpose --rows=8192 --cols=8192 --type=f32 -o transpose.mlir",
     genTranspose},
    {"gen permute", "Print a kernel that permutes the axes of an array",
     "swz gen permute --shape=3x2x549x31 --perm=1,3,0,2 --type=f16 -o "
     "permute.mlir",
     genPermute},
    {"gen matmul", "Print a tensor-core matrix product as MLIR",
     "swz gen matmul --m=4096 --n=4096 --k=4096 --type=f16 -o matmul.mlir",
     genMatmul},
    {"compile", "Compile kernels to PTX, a cubin, LLVM IR or NVVM",
     "swz compile transpose.mlir --arch=sm_90 -o transpose.ptx "
     "--manifest=transpose.json",
     compileFile},
    {"run", "Run a kernel on NumPy files, on the GPU or the CPU",
     "swz run transpose.mlir --in=a.npy --out=b.npy", runFile},
    {"verify",
     "Compare a compiled kernel with its plain lowering, or with another",
     "swz verify kernel.mlir --auto-swizzle", verifyFile},
    {"conflicts", "Count and explain shared-memory bank conflicts",
     "swz conflicts kernel.mlir --fail-on-conflict", reportConflicts},
    {"record", "Run a CUDA program and save its launches, for swz conflicts",
     "swz record -o launches.json -- ./app 1024", recordLaunches},
    {"layout", "Draw a layout and convert it between notations",
     "swz layout 'Swizzle<3,3,3>' --shape=8x64 --type=f16 --access=column",
     showLayout},
    {"tune transpose",
     "Time candidate transposes on this GPU and print the best flags",
     "swz tune transpose --rows=8191 --cols=8193 --type=f32", tuneTransposes},
    {"tune permute",
     "Time the best plans for a permutation on this GPU and print the best "
     "flags",
     "swz tune permute --shape=371x372x373 --perm=2,1,0", tunePermute},
    {"tune", "Time a kernel's best layouts on this GPU and print the winner",
     "swz tune kernel.mlir --max-padding-bytes=4096 -o tuned.mlir", tuneFile},
}};

static void printUsage(raw_ostream &os, StringRef prefix) {
  os << "swz: GPU shared-memory swizzle layouts for MLIR\n\nCommands:\n";
  for (const Entry &entry : kCommands)
    if (entry.name.starts_with(prefix))
      os << "  " << llvm::left_justify(entry.name, 16) << entry.summary << '\n';
  os << "\nExamples:\n";
  for (const Entry &entry : kCommands)
    if (entry.name.starts_with(prefix))
      os << "  " << entry.example << '\n';
  os << "\n'swz COMMAND --help' lists a command's flags. A FILE of - is "
        "standard input.\n";
}

int mlir::swz::runTool(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  guardProcess();
  llvm::setBugReportMsg(
      "This is a bug in swz. Please report it with the input.\n");
  SmallVector<const char *> words(argv + 1, argv + argc);
  StringRef first = words.empty() ? "" : words[0];
  StringRef second = words.size() < 2 ? "" : words[1];
  if (first == "--version") {
    llvm::outs() << "swz " SWZ_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
    return 0;
  }

  bool isGroup = false;
  for (const Entry &entry : kCommands) {
    auto [group, member] = entry.name.split(' ');
    isGroup |= group == first;
    if (group != first || (!member.empty() && member != second))
      continue;
    std::string description =
        (entry.summary + "\n\nExample:\n  " + entry.example).str();
    Command command(entry.name, description,
                    ArrayRef(words).drop_front(member.empty() ? 1 : 2));
    return finish(entry.run(command));
  }
  StringRef unknown = isGroup ? second : first;
  if (llvm::is_contained({"--help", "-h", "help"}, unknown)) {
    printUsage(llvm::outs(), isGroup ? first : "");
    return 0;
  }
  if (!unknown.empty())
    return finish(fail("unknown command '{0}'; see 'swz --help'",
                       isGroup ? (first + " " + second).str() : first.str()));
  printUsage(llvm::errs(), isGroup ? first : "");
  return 1;
}
