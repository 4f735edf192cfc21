//===- Parser.cpp - The directives of PTX ---------------------------------===//

#include "Conflicts/Import/Parser.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::swz::ptx {

/// No variable is larger, so sums of sizes cannot overflow.
static constexpr int64_t kMaxBytes = int64_t{1} << 40;

/// The directives that may stand before a function's body.
static constexpr std::array<StringRef, 17> kFunctionDirectives = {
    ".abi_preserve",
    ".abi_preserve_after",
    ".abi_preserve_control",
    ".blocksareclusters",
    ".explicitcluster",
    ".language",
    ".local_maxnreg",
    ".maxclusterrank",
    ".maxnctapersm",
    ".maxnreg",
    ".maxntid",
    ".minnctapersm",
    ".minperctamemory",
    ".noreturn",
    ".pragma",
    ".reqnctapercluster",
    ".reqntid"};

llvm::Expected<File> parse(StringRef text, StringRef name) {
  return Parser(text, name).parse();
}

llvm::Expected<File> Parser::parse() {
  while (!atEnd())
    parseTopLevel();
  if (llvm::Error error = takeError())
    return error;
  return std::move(file);
}

void Parser::skipBraces() {
  TextLocation start = getLocation();
  expect("{");
  for (int64_t depth = 1; depth; take()) {
    if (atEnd())
      return reject("this '{' is not closed", start);
    depth += (peek() == "{") - (peek() == "}");
  }
}

void Parser::skipStatement() {
  while (!atEnd() && peek() != ";" && peek() != "}")
    if (peek() == "{")
      skipBraces();
    else
      take();
  expect(";");
}

/// An unknown directive is an error: swz can tell neither what it changes nor
/// where it ends.
void Parser::rejectDirective() {
  reject("swz does not know the directive '" + peek() + "'");
}

/// Skips a directive that does not bear on the count.
void Parser::skipDirective() {
  if (accept(".nv_intermediate_source_section"))
    skipBraces();
  else if (accept(".loc_intermediate"))
    for (StringRef what : {"the file's number", "a line", "a column"})
      takeCount(what);
  else if (llvm::is_contained(
               {".pragma", ".alias", ".callprototype", ".calltargets", ".tex"},
               peek()))
    skipStatement();
  else
    rejectDirective();
}

void Parser::parseFile() {
  int64_t number = takeCount("the file's number");
  std::string &path = file.sourceFiles[number];
  path.clear();
  if (getKind() != Kind::String)
    expected("the file's name");
  // LLVM writes the folder and the name apart.
  while (getKind() == Kind::String) {
    StringRef text = take().drop_front().drop_back();
    if (text.starts_with("/"))
      path.clear();
    else if (!path.empty())
      path += '/';
    while (!text.empty()) {
      unsigned byte = static_cast<unsigned char>(text.front());
      constexpr size_t kOctalDigits = 3;
      if (text.consume_front("\\") &&
          !text.take_front(kOctalDigits).getAsInteger(8, byte)) {
        text = text.substr(kOctalDigits);
      } else {
        byte = static_cast<unsigned char>(text.front());
        text = text.drop_front();
      }
      path += static_cast<char>(byte);
    }
  }
  while (accept(","))
    takeNumber("a number");
}

/// `.shared .align 4 .b8 a[16], b[2][8] = {...}`, or the same for registers.
/// Returns the number of the last variable.
std::optional<unsigned> Parser::parseDeclarations(bool allowsSeveral,
                                                  bool isVisible) {
  Variable common{"", Space::Generic};
  common.isInFunction = scopes.size() > 1;
  common.isVisible = isVisible;
  bool isRegister = false;
  unsigned bits = 0;
  int64_t length = 1, alignment = 0;
  while (peek().starts_with(".")) {
    for (StringRef word : llvm::split(take().drop_front(), '.')) {
      isRegister |= word == "reg";
      common.isPointer |= word == "ptr";
      if (common.space == Space::Generic)
        common.space = parseSpace(word).value_or(Space::Generic);
      if (std::optional<ScalarType> type = parseType(word))
        bits = type->bits;
      if (word == "v2" || word == "v4" || word == "v8")
        length = word.back() - '0';
      if (word == "attribute")
        while (!atEnd() && take() != ")")
          ;
      if (word != "align")
        continue;
      TextLocation location = getLocation();
      int64_t stated = takeCount("the alignment");
      if (!llvm::isPowerOf2_64(stated))
        reject("an alignment must be a power of two", location);
      alignment = common.isPointer ? alignment : stated;
    }
  }
  common.elementBytes = llvm::divideCeil(bits, CHAR_BIT);
  common.bytes = length * common.elementBytes;
  common.alignment = static_cast<int64_t>(
      llvm::PowerOf2Ceil(std::max<int64_t>({alignment, common.bytes, 1})));

  std::optional<unsigned> last;
  do {
    Variable variable = common;
    variable.name = takeWord("a name");
    Scope &scope = scopes.back();
    // The lifter has no type for the widest registers, and never computes them.
    RegisterType type{std::clamp(bits, 1U, 64U), length};
    if (accept("<")) {
      scope.ranges[variable.name] = {takeCount("a count"), type};
      expect(">");
      continue;
    }
    while (accept("[")) {
      variable.isArray = true;
      variable.bytes = static_cast<int64_t>(std::min<uint64_t>(
          llvm::SaturatingMultiply<uint64_t>(
              variable.bytes,
              peek() == "]" ? 0 : takeCount("a size", kMaxBytes)),
          kMaxBytes));
      expect("]");
    }
    Operand &named = scope.names[variable.name] = {};
    if (isRegister) {
      named = addRegister(type);
    } else {
      named.kind = Operand::Kind::Variable;
      last = named.number = file.variables.size();
      file.variables.push_back(variable);
    }
  } while (allowsSeveral && accept(","));
  if (isRegister && scopes.size() == 1)
    reject("swz reads registers only inside functions");
  return last;
}

void Parser::parseParameters(SmallVector<unsigned> &list) {
  if (!accept("(") || accept(")"))
    return;
  do {
    if (!peek().starts_with("."))
      expected("a parameter");
    if (std::optional<unsigned> variable = parseDeclarations(false))
      list.push_back(*variable);
    else
      function.usesParameterSpace = false;
  } while (accept(","));
  expect(")");
}

SmallVector<int64_t, 3> Parser::parseSizes() {
  SmallVector<int64_t, 3> sizes;
  while (getKind() == Kind::Number || getKind() == Kind::String) {
    if (getKind() == Kind::String)
      take();
    else
      sizes.push_back(takeCount("a size"));
    if (!accept(","))
      break;
  }
  return sizes;
}

void Parser::parseFunction(bool isKernel) {
  function = {};
  function.isKernel = isKernel;
  source = 0;
  callSites = {};
  scopes.emplace_back();
  if (accept(".attribute"))
    while (!atEnd() && (take() != ")" || peek() == ")"))
      ;
  parseParameters(function.results);
  function.location = getLocation();
  function.name = takeWord("the function's name");
  parseParameters(function.parameters);
  while (peek().starts_with(".")) {
    if (!llvm::is_contained(kFunctionDirectives, peek()))
      return rejectDirective();
    StringRef name = take();
    SmallVector<int64_t, 3> sizes = parseSizes();
    if (name == ".reqntid")
      function.requiredBlock = sizes;
    if (name == ".maxntid")
      function.largestBlock = sizes;
    if (name == ".reqnctapercluster")
      function.cluster = sizes;
    if (name == ".minnctapersm" && !sizes.empty())
      function.leastBlocks = sizes.front();
    if (name == ".pragma")
      expect(";");
  }
  if (function.cluster.size() > 3 || llvm::is_contained(function.cluster, 0))
    reject("a cluster has at least one block in each of x, y and z",
           function.location);
  function.hasBody = !accept(";");
  if (function.hasBody)
    parseBody();
  scopes.resize(1);

  auto [entry, isNew] =
      file.functionNumbers.try_emplace(function.name, file.functions.size());
  if (!isNew && function.hasBody && file.functions[entry->second].hasBody)
    reject("this function is defined twice", function.location);
  if (function.hasBody)
    entry->second = file.functions.size();
  file.functions.push_back(std::move(function));
}

void Parser::parseTopLevel() {
  bool isVisible = false;
  while (accept(".visible") || accept(".extern") || accept(".weak") ||
         accept(".common"))
    isVisible = true;
  if (accept(".version") || accept(".address_size")) {
    takeNumber("a number");
  } else if (accept(".target")) {
    do {
      StringRef target = takeWord("a target");
      file.isDebug |= target == "debug";
      if (target.consume_front("sm_"))
        target.consumeInteger(10, file.architecture);
    } while (accept(","));
  } else if (accept(".file")) {
    parseFile();
  } else if (accept(".section")) {
    takeWord("the section's name");
    skipBraces();
  } else if (peek() == ".entry" || peek() == ".func") {
    parseFunction(take() == ".entry");
  } else if (!peek().starts_with(".")) {
    expected("a directive such as .entry");
  } else if (parseSpace(peek().drop_front().split('.').first)) {
    parseDeclarations(/*allowsSeveral=*/true, isVisible);
    skipStatement();
  } else {
    skipDirective();
  }
}

} // namespace mlir::swz::ptx
