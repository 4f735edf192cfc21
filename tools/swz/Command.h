//===- Command.h - What the subcommands of swz share ------------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_COMMAND_H
#define SWZ_TOOLS_SWZ_COMMAND_H

#include "Output.h"
#include "Session.h"
#include "swz/Target/Compile.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::swz {

namespace cl = llvm::cl;

/// One run of a subcommand, with its flags.
class Command : public Session {
public:
  /// The command of this process.
  Command(StringRef name, StringRef description,
          ArrayRef<const char *> arguments);

  /// A command that runs inside another program, on any thread. Each argument
  /// has the form `--flag=value`. A generator prints its kernel to `kernel`.
  Command(ArrayRef<const char *> arguments, raw_ostream &kernel,
          raw_ostream &diagnostics)
      : Session(diagnostics), arguments(arguments), kernel(&kernel) {}

  /// Declares `--name`. Any `extra` are `llvm::cl` modifiers.
  template <typename T, typename... Extra>
  cl::opt<T> &add(StringRef name, StringRef valueName, StringRef help,
                  const Extra &...extra) {
    auto &option = keep<cl::opt<T>>(name, cl::value_desc(valueName),
                                    cl::desc(help), extra...);
    checks[&option] = [&option](StringRef value) {
      return checkValue(option, value);
    };
    return option;
  }

  /// Like `add`, for a flag that can be repeated.
  cl::list<std::string> &addList(StringRef name, StringRef valueName,
                                 StringRef help) {
    return keep<cl::list<std::string>>(name, cl::value_desc(valueName),
                                       cl::desc(help));
  }

  cl::opt<std::string> &addInput(StringRef valueName = "FILE") {
    return keep<cl::opt<std::string>>(cl::Positional, cl::desc(valueName));
  }

  cl::list<std::string> &addInputs() {
    return keep<cl::list<std::string>>(cl::Positional, cl::desc("FILE..."));
  }

  cl::opt<std::string> &addOutput() {
    return add<std::string>("o", "file",
                            "Where to write (default: standard output)",
                            cl::init("-"));
  }

  /// Sets aside the arguments after `--`, for another program.
  ArrayRef<const char *> takeForeignFlags();

  /// Sets aside all after `--`: a program to run, and its arguments.
  ArrayRef<const char *> takeProgram();

  /// Reads the flags. The command of a process exits after `--help`, or if a
  /// required flag is missing.
  llvm::Error parse();

  llvm::Expected<OwningOpRef<ModuleOp>> readModule(StringRef path);

  /// Writes what a generator has made, with its value names.
  llvm::Error printKernel(llvm::Expected<OwningOpRef<ModuleOp>> module,
                          StringRef path);

private:
  llvm::Error checkFlags();

  /// `llvm::cl` would print its complaint about a value, and not return it.
  template <typename T>
  static llvm::Error checkValue(cl::opt<T> &option, StringRef value) {
    std::string wanted;
    if constexpr (std::is_enum_v<T>) {
      SmallVector<StringRef> names;
      for (unsigned index : llvm::seq(option.getParser().getNumOptions()))
        names.push_back(option.getParser().getOption(index));
      if (!llvm::is_contained(names, value))
        wanted = llvm::formatv("one of {0}", llvm::iterator_range(names));
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      if (T number = 0; value.getAsInteger(0, number))
        wanted = std::is_signed_v<T> ? "a whole number"
                                     : "a whole number from 0 to 2^32 - 1";
    }
    return wanted.empty() ? llvm::Error::success()
                          : fail("--{0} takes {1}, not '{2}'", option.ArgStr,
                                 wanted, value);
  }

  template <typename Option, typename... Modifiers>
  Option &keep(const Modifiers &...modifiers) {
    auto option = std::make_shared<Option>(modifiers..., cl::sub(subcommand));
    options.push_back(option);
    return *option;
  }

  StringRef name;
  ArrayRef<const char *> arguments;
  /// Null for the command of a process. Only that one is known to `llvm::cl`.
  raw_ostream *kernel = nullptr;
  cl::SubCommand subcommand;
  SmallVector<std::shared_ptr<void>> options;
  DenseMap<cl::Option *, std::function<llvm::Error(StringRef)>> checks;
};

/// The flags that choose a bank model.
class BankFlags {
public:
  explicit BankFlags(Command &command);
  llvm::Expected<BankModel> get() const;

private:
  enum class Preset { Modern, HalfWarp };
  cl::opt<Preset> &preset;
  cl::opt<unsigned> &banks, &groupSize;
};

/// The flags that give shared buffers their layouts.
class LayoutFlags {
public:
  explicit LayoutFlags(Command &command);
  llvm::Error apply(CompileOptions &options) const;

private:
  cl::list<std::string> &layouts;
  cl::opt<bool> &autoSwizzle;
  cl::opt<unsigned> &maxPaddingBytes;
};

/// The flags that say how to compile: the layouts, the math mode and the
/// assertions.
class CompileFlags {
public:
  explicit CompileFlags(Command &command);
  llvm::Error apply(CompileOptions &options) const;

private:
  LayoutFlags layouts;
  cl::opt<bool> &fma, &fastMath, &assertsFacts;
};

/// `fewest` to `most` positive numbers separated by 'x' or ',', or none at all.
llvm::Expected<SmallVector<int64_t>>
parseSizes(const cl::opt<std::string> &flag, size_t fewest, size_t most);

llvm::Error genTranspose(Command &command);
llvm::Error genPermute(Command &command);
llvm::Error genMatmul(Command &command);
llvm::Error compileFile(Command &command);
llvm::Error runFile(Command &command);
llvm::Error verifyFile(Command &command);
llvm::Error reportConflicts(Command &command);
llvm::Error recordLaunches(Command &command);
llvm::Error showLayout(Command &command);
llvm::Error tuneFile(Command &command);
llvm::Error tuneTransposes(Command &command);
llvm::Error tunePermute(Command &command);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_COMMAND_H
