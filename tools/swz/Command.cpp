//===- Command.cpp - What the subcommands of swz share --------------------===//

#include "Command.h"

#include "llvm/Support/FileSystem.h"

using llvm::Expected;

namespace mlir::swz {

Command::Command(StringRef name, StringRef description,
                 ArrayRef<const char *> arguments)
    : name(name), arguments(arguments),
      subcommand(name.substr(name.find(' ') + 1), description) {}

ArrayRef<const char *> Command::takeForeignFlags() {
  ArrayRef<const char *> all = arguments;
  ArrayRef<const char *> own =
      all.take_until([](StringRef word) { return word == "--"; });
  // Before a file, `--` has its usual meaning: the end of the flags.
  if (own.size() + 1 >= all.size())
    return {};
  if (StringRef next = all[own.size() + 1];
      next == "-" || !next.starts_with("-") || llvm::sys::fs::exists(next))
    return {};
  arguments = own;
  return all.drop_front(own.size() + 1);
}

ArrayRef<const char *> Command::takeProgram() {
  ArrayRef<const char *> all = arguments;
  arguments = all.take_until([](StringRef word) { return word == "--"; });
  return all.drop_front(std::min(arguments.size() + 1, all.size()));
}

/// Reports bad values and unknown flags. `llvm::cl` would suggest the nearest
/// flag however unlike it is, and refer the user to a help page that lists only
/// commands.
llvm::Error Command::checkFlags() {
  auto &known = subcommand.OptionsMap;
  for (size_t index = 0; index < arguments.size(); ++index) {
    StringRef word = arguments[index];
    if (word == "--")
      break;
    if (!word.starts_with("-") || word == "-")
      continue;
    StringRef spelled = word.split('=').first, given = spelled.ltrim('-');
    cl::Option *option = known.lookup(given);
    if (!option && !kernel)
      option = cl::getRegisteredOptions().lookup(given);
    if (option) {
      bool takesNext = !word.contains('=') &&
                       option->getValueExpectedFlag() == cl::ValueRequired;
      if (takesNext && ++index == arguments.size())
        return fail("{0} needs a value", spelled);
      if (auto check = checks.lookup(option))
        if (llvm::Error error =
                check(takesNext ? arguments[index] : word.split('=').second))
          return error;
      continue;
    }
    // Suggest a flag that is within one typo for every three letters, or if one
    // of the two names is a prefix of the other.
    std::pair<size_t, StringRef> best{(given.size() + 2) / 3 + 1, ""};
    for (const auto &[flag, own] : known)
      if (own->getOptionHiddenFlag() == cl::NotHidden && flag.size() > 1 &&
          given.size() > 1)
        best =
            std::min(best, {flag.starts_with(given) || given.starts_with(flag)
                                ? 1
                                : given.edit_distance_insensitive(flag),
                            flag});
    return fail(
        "unknown flag '{0}'; {1}'swz {2} --help' lists the flags", spelled,
        best.second.empty() ? ""
                            : ("did you mean '--" + best.second + "'? ").str(),
        name);
  }
  return llvm::Error::success();
}

llvm::Error Command::parse() {
  if (llvm::Error error = checkFlags())
    return error;
  if (kernel) {
    for (auto [position, word] : llvm::enumerate(arguments)) {
      auto [flag, value] = StringRef(word).ltrim('-').split('=');
      if (subcommand.OptionsMap.at(flag)->addOccurrence(position, flag, value))
        return fail("--{0} cannot be '{1}'", flag, value);
    }
    return llvm::Error::success();
  }
  // llvm::cl has one level of subcommands, so "gen" joins the program's name.
  std::string program =
      ("swz " + name.drop_back(subcommand.getName().size())).str();
  program.pop_back();
  std::string last = subcommand.getName().str();
  SmallVector<const char *> words = {program.c_str(), last.c_str()};
  llvm::append_range(words, arguments);
  cl::ParseCommandLineOptions(static_cast<int>(words.size()), words.data());
  return llvm::Error::success();
}

Expected<OwningOpRef<ModuleOp>> Command::readModule(StringRef path) {
  if (path.empty())
    return fail("name an MLIR file, or - for standard input");
  FileContents contents = readSource(path);
  if (!contents)
    return contents.takeError();
  return parseModule(std::move(*contents), path);
}

Expected<SmallVector<int64_t>> parseSizes(const cl::opt<std::string> &flag,
                                          size_t fewest, size_t most) {
  SmallVector<int64_t> sizes;
  if (!flag.getNumOccurrences())
    return sizes;
  StringRef rest = flag;
  bool isValid = true;
  do
    isValid =
        !rest.consumeInteger(10, sizes.emplace_back()) && sizes.back() > 0;
  while (isValid && (rest.consume_front("x") || rest.consume_front(",")));
  if (!isValid || !rest.empty() || sizes.size() < fewest || sizes.size() > most)
    return fail(
        "--{0} takes {1} positive numbers separated by 'x' or ',', not '{2}'",
        flag.ArgStr,
        fewest == most ? std::to_string(most)
                       : llvm::formatv("{0} to {1}", fewest, most).str(),
        flag.getValue());
  return sizes;
}

llvm::Error Command::printKernel(Expected<OwningOpRef<ModuleOp>> module,
                                 StringRef path) {
  if (!module)
    return module.takeError();
  std::string text;
  llvm::raw_string_ostream os(text);
  (*module)->print(kernel ? *kernel : os,
                   OpPrintingFlags().printNameLocAsPrefix());
  return kernel ? llvm::Error::success() : writeFiles({{path.str(), {text}}});
}

LayoutFlags::LayoutFlags(Command &command)
    : layouts(command.addList("layout", "NAME=LAYOUT",
                              "The layout of the shared buffer NAME: auto, or "
                              "any notation of 'swz layout'")),
      autoSwizzle(command.add<bool>("auto-swizzle", "",
                                    "Choose each shared buffer's layout")),
      maxPaddingBytes(command.add<unsigned>(
          "max-padding-bytes", "n",
          "The same, and let each buffer grow by up to n bytes")) {}

llvm::Error LayoutFlags::apply(CompileOptions &options) const {
  for (StringRef text : layouts) {
    auto [name, layout] = text.split('=');
    if (name.empty() || layout.empty())
      return fail("--layout takes a buffer's name and a layout, as in "
                  "--layout=tile=none, not '{0}'",
                  text);
    options.layouts.push_back({name.ltrim("%@").str(), layout.str()});
  }
  // A budget is for the buffers that ask for "auto", or else for all.
  options.autoSwizzle =
      autoSwizzle.getNumOccurrences()
          ? autoSwizzle.getValue()
          : maxPaddingBytes.getNumOccurrences() &&
                llvm::none_of(options.layouts,
                              std::mem_fn(&NamedLayout::isAuto));
  options.maxPaddingBytes = maxPaddingBytes;
  return llvm::Error::success();
}

CompileFlags::CompileFlags(Command &command)
    : layouts(command),
      fma(command.add<bool>("fma", "",
                            "Let a product and a sum round only once")),
      fastMath(command.add<bool>(
          "fast-math", "",
          "As --fma, and use the GPU's approximations for f32")),
      assertsFacts(command.add<bool>(
          "assert-facts", "",
          "Check at run time each fact that the lowering relies on")) {}

llvm::Error CompileFlags::apply(CompileOptions &options) const {
  options.lowering = assertsFacts ? Lowering::Asserting : Lowering::Optimized;
  options.math = fastMath ? MathMode::Fast
                 : fma    ? MathMode::Fused
                          : MathMode::Exact;
  return layouts.apply(options);
}

BankFlags::BankFlags(Command &command)
    : preset(command.add<Preset>(
          "model", "name", "The bank model", cl::init(Preset::Modern),
          cl::values(
              clEnumValN(Preset::Modern, "modern",
                         "32 banks, whole warps (default)"),
              clEnumValN(Preset::HalfWarp, "half-warp",
                         "16 banks, half-warps: compute capability 1.x")))),
      banks(command.add<unsigned>("banks", "n", "The number of 4-byte banks")),
      groupSize(command.add<unsigned>(
          "group-size", "n",
          "The lanes served together when each moves at most "
          "4 bytes")) {}

Expected<BankModel> BankFlags::get() const {
  BankModel model =
      preset == Preset::HalfWarp ? BankModel::getHalfWarp() : BankModel();
  model = BankModel::get(banks.getNumOccurrences() ? banks : model.banks,
                         groupSize.getNumOccurrences() ? groupSize
                                                       : model.groupLanes);
  if (llvm::Error error = model.verify())
    return error;
  return model;
}

} // namespace mlir::swz
