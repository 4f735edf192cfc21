//===- Edits.cpp - Advice as edits of CUDA C++ ----------------------------===//

#include "swz/Conflicts/Edits.h"

#include "AutoLayout/Arrays/Declaration.h"
#include "swz/Layout/Failure.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::swz {

/// The edit that adds `extra` to `expression`.
static std::optional<SourceEdit> addToExpression(SourceTokens expression,
                                                 int64_t extra) {
  bool isSum = llvm::all_of(
      std::array{"<<", ">>", "?", "|", "&", "^"},
      [&](StringRef op) { return splitTokens(expression, op).size() == 1; });
  if (expression.size() > 2 && expression.front() == "(" &&
      getEnclosed(expression.front()).size() == expression.size() - 2)
    return addToExpression(expression.drop_front().drop_back(), extra);
  std::string term =
      llvm::formatv(" {0} {1}", extra < 0 ? '-' : '+', std::abs(extra));
  const SourceToken &last = expression.back();
  StringRef old = last.text;
  std::string text = old.str() + term;
  if (int64_t number = 0; isSum &&
                          (expression.size() == 1 || (&last)[-1] == "+") &&
                          !old.getAsInteger(0, number) && number + extra >= 0) {
    text = std::to_string(number + extra);
  } else if (!isSum || expression.data()[-2] == "define") {
    old = getSourceText(expression);
    text = isSum ? "(" + old.str() + term + ")"
                 : "((" + old.str() + ")" + term + ")";
  }
  SmallString<128> path;
  if (old.contains('\n') || llvm::sys::fs::real_path(last.file->path, path))
    return std::nullopt;
  return SourceEdit{
      path.str().str(),
      static_cast<size_t>(old.begin() - last.file->buffer->getBufferStart()),
      old.size(), text};
}

/// The definitions of the constants that `expression` is made of, outermost
/// first.
static SmallVector<SourceTexts::Definition>
listConstants(const SourceTexts &sources, SourceTokens expression) {
  SmallVector<SourceTexts::Definition> found = {{nullptr, expression}};
  llvm::StringSet<> seen;
  for (size_t next = 0; next < found.size(); ++next)
    for (const SourceToken &token : found[next].value)
      if (token.isName() && !sources.bindings.contains(token.text) &&
          seen.insert(token.text).second)
        if (auto definition = sources.findDefinition(token))
          found.push_back(*definition);
  found.erase(found.begin());
  return found;
}

/// Whether `use` is in a subscript of one of `arrays`, or in a call of wmma on
/// one.
static bool isInAddress(const SourceToken &use,
                        const llvm::StringSet<> &arrays) {
  auto isArray = [&](const SourceToken &token) {
    return arrays.contains(token.text);
  };
  auto holdsUse = [&](SourceTokens tokens) {
    return tokens.begin() <= &use && &use < tokens.end();
  };
  for (const SourceToken *word = &use; !word->text.empty() && *word != ";";
       --word) {
    if (isArray(*word) && llvm::any_of(getSubscripts(*word), holdsUse))
      return true;
    if (word->text.ends_with("_matrix_sync") && holdsUse(getEnclosed(word[1])))
      return llvm::any_of(getEnclosed(word[1]), isArray);
  }
  return false;
}

/// A use of `constant` that is no part of an address in `arrays`, or null. It
/// may be used to define one of `outer`, if the same holds for that.
static const SourceToken *findOtherUse(const SourceTexts &sources,
                                       const SourceToken *constant,
                                       ArrayRef<SourceTexts::Definition> outer,
                                       const llvm::StringSet<> &arrays) {
  for (const TokenizedFile &file : sources.getFiles())
    for (const SourceToken &use : file.getTokens()) {
      if (use != constant->text || &use == constant || (&use)[-1] == "ifndef" ||
          isInAddress(use, arrays))
        continue;
      const auto *user = llvm::find_if(outer, [&](const auto &definition) {
        return definition.value.begin() <= &use &&
               &use < definition.value.end();
      });
      if (user == outer.end())
        return &use;
      if (const SourceToken *other =
              findOtherUse(sources, user->name, {outer.begin(), user}, arrays))
        return other;
    }
  return nullptr;
}

/// Checks the uses of the array that a comparison of traces cannot. Where all
/// uses name one element, the compiler applies the pitch to each. `untraced`
/// says which accesses the traces lack, if any.
static llvm::Error checkUsesOfArray(const ArrayDeclaration &declaration,
                                    StringRef untraced) {
  for (const SourceToken *use :
       findIndirectUses(declaration, [](unsigned) { return true; })) {
    const SourceToken *before = use - 1;
    while (*before == "(" || *before == "*")
      --before;
    if (*before == "sizeof" || *before == "decltype")
      return fail("line {0} depends on its size", use->line);
    if (!untraced.empty())
      return fail("line {0} may depend on the old pitch, and {1}", use->line,
                  untraced);
  }
  return llvm::Error::success();
}

llvm::Expected<std::vector<SourceEdit>>
proposeEdits(const KernelReport &kernel, const BufferReport &buffer,
             ArrayRef<std::string> files, bool hasAllKernels) {
  SourceTexts sources;
  for (const std::string &file : files)
    sources.read(file);
  std::optional<ArrayDeclaration> declaration = findDeclaration(
      sources, buffer.name, /*bytes=*/0, buffer.location, kernel.name);
  if (!buffer.padding || !buffer.hashes || !declaration ||
      declaration->pitch.empty() ||
      !llvm::is_contained({int64_t{0}, buffer.padding->row}, declaration->row))
    return fail("its indices have to change");
  int64_t extra = buffer.padding->extra;
  if (declaration->extents.front().empty() && extra > 0)
    return fail("its launches have to allocate more");
  // Other instances of a template, and other kernels, have the declaration too.
  int depth = 0;
  for (const SourceToken *word = declaration->name; !word->text.empty(); --word)
    depth += (*word == "{") - (*word == "}");
  bool isShared = !depth || StringRef(kernel.name).contains('<');
  StringRef untraced;
  if (!buffer.hashes->isComplete)
    untraced = "no sample reaches some of its accesses";
  else if (isShared && !hasAllKernels)
    untraced = "kernels that were not counted may have the same declaration";

  llvm::StringSet<> padded;
  for (const BufferReport &other : kernel.buffers)
    if (other.padding && other.hashes && other.hashes->isComplete)
      padded.insert(other.name);
  std::vector<SourceEdit> edits;
  const SourceToken *otherUse = nullptr;
  auto constants = listConstants(sources, declaration->pitch);
  for (size_t index : llvm::reverse(llvm::seq(constants.size()))) {
    auto [name, value] = constants[index];
    auto evaluateExtents = [&] {
      return llvm::map_to_vector(
          ArrayRef(declaration->extents).drop_back(),
          [&](SourceTokens extent) { return sources.evaluate(extent); });
    };
    auto outerExtents = evaluateExtents();
    sources.bindings[name->text] =
        std::to_string(sources.evaluate(value).value_or(0) + extra);
    bool givesPitch =
        sources.evaluate(declaration->pitch) == declaration->row + extra &&
        evaluateExtents() == outerExtents;
    sources.bindings.erase(name->text);
    if (!givesPitch)
      continue;
    otherUse = findOtherUse(sources, name,
                            ArrayRef(constants).take_front(index), padded);
    if (auto edit = otherUse ? std::nullopt : addToExpression(value, extra))
      edits.push_back(*edit);
  }
  if (declaration->extents.size() > 1)
    if (auto edit = addToExpression(declaration->pitch, extra))
      edits.push_back(*edit);
  if (!edits.empty()) {
    if (llvm::Error error = checkUsesOfArray(*declaration, untraced))
      return error;
    return edits;
  }
  if (otherUse)
    return fail("its indices have to change, since line {0} also uses {1}",
                otherUse->line, otherUse->text);
  return fail("its indices have to change");
}

} // namespace mlir::swz
