//===- Declaration.cpp - A shared array as its source declares it ---------===//

#include "AutoLayout/Arrays/Declaration.h"

#include "IR/Diagnostics.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <cmath>
#include <map>

namespace mlir::swz {

SmallVector<SourceTokens, 2> getSubscripts(const SourceToken &name) {
  SmallVector<SourceTokens, 2> subscripts;
  for (const SourceToken *open = &name + 1; *open == "[";
       open = subscripts.back().end() + 1)
    subscripts.push_back(getEnclosed(*open));
  return subscripts;
}

SmallVector<const SourceToken *>
findIndirectUses(const ArrayDeclaration &declaration,
                 function_ref<bool(unsigned line)> mayLeaveFirstRow) {
  SmallVector<const SourceToken *> uses;
  // Its scope ends at the first brace that closes and was not opened.
  for (const SourceToken &use : getEnclosed(*declaration.name)) {
    if (use != declaration.name->text)
      continue;
    const SourceToken *before = &use - 1;
    while (*before == "(")
      --before;
    SmallVector<SourceTokens, 2> subscripts = getSubscripts(use);
    if (*before == "&" || subscripts.size() < 2 ||
        subscripts.size() != declaration.extents.size() ||
        (getSourceText(subscripts.end()[-2]) == "0" &&
         mayLeaveFirstRow(use.line) &&
         llvm::any_of(subscripts.back(), std::mem_fn(&SourceToken::isName))))
      uses.push_back(&use);
  }
  return uses;
}

/// The size of one of CUDA's scalar or vector types, or 0.
static int64_t getCudaTypeBytes(StringRef type) {
  static constexpr std::array<std::pair<StringLiteral, int64_t>, 4> kScalars = {
      {{"u?char|bool|u?int8_t", 1},
       {"u?short|half|bfloat16|u?int16_t", 2},
       {"u?int|unsigned|float|u?int32_t", 4},
       {"u?long|u?longlong|double|size_t|u?int64_t", 8}}};
  for (auto [names, bytes] : kScalars) {
    SmallVector<StringRef> parts;
    if (llvm::Regex(("^(.* |__|nv_|__nv_)?(" + names + ")([234]?)$").str())
            .match(type, &parts))
      return bytes * (parts[3].empty() ? 1 : parts[3][0] - '0');
  }
  return 0;
}

/// The `__shared__` of the statement that declares `name`, or null.
static const SourceToken *findSharedKeyword(const SourceToken &name) {
  for (const SourceToken *word = &name;
       !llvm::is_contained({"", ";", "{", "}"}, word->text); --word)
    if (*word == "__shared__")
      return word;
  return nullptr;
}

/// Binds the parameters of the template around `name` to the arguments in
/// `kernelName`, if that template is the kernel.
static void bindTemplateArguments(SourceTexts &sources, const SourceToken &name,
                                  StringRef kernelName) {
  auto [qualified, list] = kernelName.split('<');
  StringRef function = qualified.substr(qualified.rfind(':') + 1);
  const SourceToken *word = &name;
  bool isKernel = false;
  for (; !word->text.empty() && (*word != "template" || word[1] != "<"); --word)
    isKernel |= *word == function;
  if (!isKernel || word->text.empty() || !list.consume_back(">"))
    return;
  SmallVector<StringRef> arguments;
  int depth = 0;
  size_t start = 0;
  for (auto [index, letter] : llvm::enumerate(list)) {
    depth += (letter == '<') - (letter == '>');
    if (letter == ',' && !depth)
      arguments.push_back(list.slice(std::exchange(start, index + 1), index));
  }
  arguments.push_back(list.substr(start));
  const SourceToken *end = word;
  while (!end->text.empty() && *end != ">")
    ++end;
  for (auto [parameter, argument] :
       llvm::zip(splitTokens({word + 2, end}, ","), arguments))
    if (SourceTokens own = splitTokens(parameter, "=").front(); !own.empty())
      sources.bindings[own.back().text] = argument.trim().str();
}

/// The type that follows `keyword`, without qualifiers and attributes.
static std::string readElementType(const SourceTexts &sources,
                                   const SourceToken *keyword) {
  SmallVector<StringRef> words;
  for (const SourceToken *word = keyword + 1;
       !word->text.empty() &&
       !llvm::is_contained({"[", ";", ","}, word[1].text);
       ++word) {
    if (word[1] == "(")
      word = getEnclosed(word[1]).end();
    else if (!word->isName())
      return "";
    else if (auto bound = sources.bindings.find(word->text);
             bound != sources.bindings.end())
      words.push_back(bound->second);
    else if (!llvm::is_contained({"volatile", "static", "extern", "const"},
                                 word->text))
      words.push_back(word->text);
  }
  return llvm::join(words, " ");
}

/// The factor of a flat array's extent by which its subscripts multiply most
/// often. Among equals the later one wins.
static SourceTokens findPitchFactor(const ArrayDeclaration &declaration) {
  SourceTokens extent = declaration.extents.front();
  SmallVector<SourceTokens> factors = splitTokens(extent, "*");
  if (factors.size() < 2 || splitTokens(extent, "+").size() > 1)
    return {};
  auto areSame = [](SourceTokens a, SourceTokens b) {
    return llvm::equal(a, b, [](const SourceToken &x, const SourceToken &y) {
      return x.text == y.text;
    });
  };
  SourceTokens best;
  size_t most = 0;
  for (SourceTokens factor : factors) {
    size_t uses = 0;
    for (const SourceToken &name : declaration.name->file->getTokens()) {
      if (name != declaration.name->text || (&name)[1] != "[" ||
          findSharedKeyword(name))
        continue;
      for (SourceTokens rest = getEnclosed((&name)[1]);
           !factor.empty() && rest.size() >= factor.size();
           rest = rest.drop_front())
        uses += areSame(rest.take_front(factor.size()), factor) &&
                rest.data()[-1] != "/" && rest.data()[-1] != "%" &&
                (rest.data()[-1] == "*" || rest.data()[factor.size()] == "*");
    }
    if (uses >= most)
      std::tie(best, most) = std::pair(factor, uses);
  }
  return best;
}

/// Finds the element's size and the row's length. Either may follow from
/// `bytes`. Returns false if the declaration contradicts `bytes`.
static bool measureDeclaration(const SourceTexts &sources,
                               ArrayDeclaration &declaration, int64_t bytes) {
  ArrayRef<SourceTokens> extents = declaration.extents;
  if (!extents.empty())
    declaration.pitch =
        extents.size() > 1 ? extents.back() : findPitchFactor(declaration);
  declaration.row =
      std::max<int64_t>(sources.evaluate(declaration.pitch).value_or(0), 0);
  declaration.elementBytes = getCudaTypeBytes(declaration.type);
  if (!bytes || extents.empty())
    return true;
  // What is left of `bytes` for the extents that are unknown.
  int64_t rest = bytes;
  SmallVector<StringRef> unknown;
  for (SourceTokens extent : extents) {
    std::optional<int64_t> size = sources.evaluate(extent);
    if (size && (*size < 1 || rest % *size))
      return false;
    rest /= size.value_or(1);
    if (!size)
      unknown.push_back(getSourceText(extent));
  }
  if (unknown.empty())
    return llvm::is_contained({int64_t{0}, rest},
                              std::exchange(declaration.elementBytes, rest));
  if (declaration.row || !declaration.elementBytes || extents.size() < 2 ||
      !llvm::all_equal(unknown))
    return true;
  double elements =
      static_cast<double>(rest) / static_cast<double>(declaration.elementBytes);
  auto count = static_cast<double>(unknown.size());
  double side = std::round(std::pow(elements, 1 / count));
  if (std::pow(side, count) == elements)
    declaration.row = static_cast<int64_t>(side);
  return true;
}

std::optional<ArrayDeclaration> findDeclaration(SourceTexts &sources,
                                                StringRef name, int64_t bytes,
                                                ArrayRef<Location> accesses,
                                                StringRef kernelName) {
  // The first line with an access in each file, by the depth of its frame.
  std::map<std::pair<size_t, StringRef>, unsigned> firstLines;
  for (Location access : accesses)
    for (auto [depth, frame] : llvm::enumerate(
             llvm::to_vector(llvm::reverse(getCallChain(access))))) {
      unsigned &first =
          firstLines
              .try_emplace({depth, frame.getFilename().getValue()}, UINT_MAX)
              .first->second;
      first = frame.getLine() ? std::min(first, frame.getLine()) : first;
    }
  for (auto [frame, line] : firstLines) {
    const TokenizedFile *file = sources.read(frame.second);
    if (!file)
      continue;
    for (const SourceToken &token : llvm::reverse(file->getTokens())) {
      const SourceToken *keyword = token.line <= line && token == name
                                       ? findSharedKeyword(token)
                                       : nullptr;
      if (!keyword)
        continue;
      sources.bindings.clear();
      bindTemplateArguments(sources, token, kernelName);
      ArrayDeclaration found{&token, readElementType(sources, keyword), 0,
                             getSubscripts(token)};
      if (measureDeclaration(sources, found, bytes))
        return found;
      break;
    }
  }
  return std::nullopt;
}

} // namespace mlir::swz
