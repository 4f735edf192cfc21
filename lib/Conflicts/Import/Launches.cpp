//===- Launches.cpp - Which launches of a kernel to count -----------------===//

#include "Conflicts/Import/Launches.h"

#include "Analysis/Launch.h"
#include "Conflicts/Import/Syntax.h"
#include "Conflicts/Interpreter/Arguments.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

/// Two runs of nvcc can give an anonymous namespace different symbols.
static bool isSameKernel(StringRef symbol, StringRef other) {
  constexpr StringLiteral kAnonymous = "_GLOBAL__N_";
  return symbol == other ||
         (symbol.size() == other.size() && symbol.contains(kAnonymous) &&
          llvm::demangle(symbol) == llvm::demangle(other));
}

bool parseParameter(StringRef text, ArgumentValue &given) {
  auto [name, offset] = text.split('+');
  name.consume_front("%");
  if (name.empty() ||
      (text.contains('+') && offset.getAsInteger(10, given.offset)))
    return false;
  if (llvm::isDigit(name.front()) || name.front() == '-')
    return !name.getAsInteger(10, given.index);
  given.name = name;
  return true;
}

std::string describeUnknownName(StringRef wanted, ArrayRef<std::string> names) {
  constexpr size_t kListed = 12;
  SmallVector<StringRef> listed;
  for (bool isAlike : {true, false})
    for (StringRef name : names)
      if (name.contains(wanted) == isAlike)
        listed.push_back(name);
  return llvm::formatv(
      "there is no integer parameter or field '{0}'{1}{2}{3}", wanted,
      names.empty() ? "" : ", only ",
      llvm::iterator_range(ArrayRef(listed).take_front(kListed)),
      names.size() > kListed
          ? llvm::formatv(" and {0} more", names.size() - kListed).str()
          : "");
}

namespace ptx {

/// The names that the source code has for the parameters of `kernel`, or else
/// those in the PTX.
static std::vector<NamedField> listNames(const File &file,
                                         const Function &kernel,
                                         const ConflictOptions &options) {
  std::vector<NamedField> names;
  for (const NamedField &field : options.fields)
    if (isSameKernel(field.symbol, kernel.name))
      names.push_back(field);
  if (options.fields.empty())
    for (auto [index, number] : llvm::enumerate(kernel.parameters))
      names.push_back({"", file.variables[number].name.str(),
                       static_cast<unsigned>(index)});
  return names;
}

/// Gives `given` the size of its parameter, unless that is a struct.
static llvm::Error fitArgument(ArgumentValue &given, const Variable &parameter,
                               TextLocation location) {
  std::string name = given.name.empty()
                         ? llvm::formatv("parameter {0}", given.index).str()
                         : "'" + given.name + "'";
  if (given.offset < 0 ||
      given.offset >= (parameter.isArray ? parameter.bytes : 1))
    return llvm::make_error<SyntaxError>(
        location,
        llvm::formatv("{0} has no field at byte {1}", name, given.offset));
  auto bytes = static_cast<unsigned>(std::clamp<int64_t>(
      given.bytes ? given.bytes : parameter.bytes, 1, sizeof(int64_t)));
  unsigned bits = bytes * CHAR_BIT;
  if (!llvm::isIntN(bits, given.value) && !llvm::isUIntN(bits, given.value))
    return llvm::make_error<SyntaxError>(
        location, llvm::formatv("{0} does not fit the {1} bits of {2}",
                                given.value, bits, name));
  given.bytes = given.bytes || !parameter.isArray ? bytes : 0;
  return llvm::Error::success();
}

llvm::Expected<std::vector<std::vector<ArgumentValue>>>
resolveArguments(const File &file, ArrayRef<const Function *> kernels,
                 const ConflictOptions &options) {
  std::vector<std::vector<ArgumentValue>> resolved(kernels.size());
  for (const ArgumentValue &given : options.arguments) {
    bool applies = kernels.empty();
    size_t mostParameters = 0;
    std::vector<std::string> otherNames;
    for (auto [kernel, arguments] : llvm::zip(kernels, resolved)) {
      ArgumentValue own = given;
      mostParameters = std::max(mostParameters, kernel->parameters.size());
      if (!given.name.empty()) {
        own.index = UINT_MAX;
        for (const NamedField &field : listNames(file, *kernel, options))
          if (field.name == given.name)
            own = {field.index, given.value, field.offset + given.offset,
                   given.offset ? 0 : field.bytes, given.name};
          else if (!llvm::is_contained(otherNames, field.name))
            otherNames.push_back(field.name);
      }
      if (own.index >= kernel->parameters.size())
        continue;
      if (llvm::Error error =
              fitArgument(own, file.variables[kernel->parameters[own.index]],
                          kernel->location))
        return error;
      if (llvm::any_of(arguments, [&](const ArgumentValue &other) {
            return other.index == own.index && other.offset == own.offset;
          }))
        return llvm::make_error<SyntaxError>(
            kernel->location,
            llvm::formatv("parameter {0} is given twice", own.index));
      arguments.push_back(own);
      applies = true;
    }
    if (!applies)
      return llvm::make_error<SyntaxError>(
          kernels.front()->location,
          given.name.empty()
              ? llvm::formatv("there is no parameter {0}: they count from 0, "
                              "and the kernel has {1}",
                              given.index, mostParameters)
              : describeUnknownName(given.name, otherNames));
  }
  // A field of unknown size must not override the fields after it.
  for (std::vector<ArgumentValue> &arguments : resolved)
    llvm::sort(arguments, [](const auto &lhs, const auto &rhs) {
      return lhs.offset < rhs.offset;
    });
  return resolved;
}

} // namespace ptx

static std::optional<Dim3> findBlock(ArrayRef<int64_t> sizes) {
  return sizes.empty() ? std::nullopt
                       : llvm::expectedToOptional(getBlockSize(sizes));
}

std::vector<KernelLaunch> chooseLaunches(const ImportedKernel &kernel,
                                         const ConflictOptions &options) {
  std::vector<int64_t> block = options.blockSize;
  if (!kernel.requiredBlock.empty()) {
    if (!block.empty() && findBlock(block) != findBlock(kernel.requiredBlock))
      emitWarning(kernel.location) << "the kernel runs only with the block of "
                                      "its .reqntid, so that is used";
    block.assign(kernel.requiredBlock.begin(), kernel.requiredBlock.end());
  }
  // The grid and the arguments that go with one block may not suit another.
  auto suitsBlock = [&](const KernelLaunch &launch) {
    std::optional<Dim3> own = findBlock(launch.blockSize);
    return launch.blockSize.empty() ||
           (own && (block.empty() || own == findBlock(block)));
  };
  std::vector<KernelLaunch> launches;
  for (const KernelLaunch &launch : options.launches)
    if (isSameKernel(launch.symbol, kernel.symbol) && suitsBlock(launch))
      launches.push_back(launch);
  auto lacksBlock = [&](const KernelLaunch &launch) {
    return block.empty() && launch.blockSize.empty();
  };
  if (!llvm::all_of(launches, lacksBlock))
    llvm::erase_if(launches, lacksBlock);
  if (launches.empty())
    launches.emplace_back();
  for (KernelLaunch &launch : launches) {
    if (!block.empty())
      launch.blockSize = block;
    if (!options.gridSize.empty())
      launch.gridSize = options.gridSize;
    if (!options.clusterSize.empty())
      launch.clusterSize = options.clusterSize;
    if (options.dynamicSharedBytes)
      launch.dynamicSharedBytes = options.dynamicSharedBytes;
    if (launch.dynamicSharedBytes)
      launch.arguments.push_back(
          {ParameterByte::kDynamicSharedBytes, *launch.dynamicSharedBytes});
    llvm::append_range(launch.arguments, kernel.arguments);
  }
  return launches;
}

std::vector<int64_t> guessBlock(const ImportedKernel &kernel) {
  // `__launch_bounds__` bounds the number of threads, and says nothing of the
  // block's shape.
  Dim3 largest = findBlock(kernel.largestBlock).value_or(Dim3{});
  bool needsShape = false;
  if (kernel.module)
    (*kernel.module)->walk([&](Operation *op) {
      needsShape |= (isa<NVVM::ThreadIdYOp>(op) && largest[1] == 1) ||
                    (isa<NVVM::ThreadIdZOp>(op) && largest[2] == 1);
    });
  if (needsShape)
    return {};
  return {kernel.largestBlock.begin(), kernel.largestBlock.end()};
}

/// Such as "0+8=33 2=1024", as `--arg` takes them.
static std::string listArguments(const KernelLaunch &launch, ModuleOp module) {
  constexpr size_t kListed = 8;
  std::map<std::pair<unsigned, int64_t>, int64_t> known;
  module->walk([&](FunctionOpInterface function) {
    for (Value value : function.getArguments()) {
      std::optional<ParameterByte> start = ParameterByte::findFor(value);
      if (!start || start->index == ParameterByte::kDynamicSharedBytes ||
          !value.getType().isInteger())
        continue;
      if (std::optional<int64_t> number =
              start->read(launch.arguments,
                          value.getType().getIntOrFloatBitWidth() / CHAR_BIT))
        known[{start->index, start->offset}] = *number;
    }
  });
  SmallVector<std::string> parts;
  for (const auto &[start, number] : known)
    parts.push_back(llvm::formatv(
        "{0}{1}={2}", start.first,
        start.second ? "+" + llvm::itostr(start.second) : "", number));
  if (parts.size() > kListed) {
    parts.resize(kListed);
    parts.push_back("...");
  }
  return llvm::join(parts, " ");
}

std::string describeLaunch(const KernelLaunch &launch,
                           const ImportedKernel &kernel) {
  if (launch.origin.empty())
    return "";
  SmallVector<std::string> facts;
  if (!launch.gridSize.empty())
    facts.push_back(
        llvm::formatv("grid {0:$[x]}", llvm::iterator_range(launch.gridSize)));
  if (int64_t bytes = launch.dynamicSharedBytes.value_or(0))
    facts.push_back(llvm::formatv("{0} dynamic shared bytes", bytes));
  if (std::string arguments =
          kernel.module ? listArguments(launch, *kernel.module) : "";
      !arguments.empty())
    facts.push_back("arguments " + arguments);
  return facts.empty() ? launch.origin
                       : launch.origin + " (" + llvm::join(facts, "; ") + ")";
}

} // namespace mlir::swz
