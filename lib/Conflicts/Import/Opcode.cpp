//===- Opcode.cpp - What an instruction is called and does ----------------===//

#include "Conflicts/Import/Opcode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::swz::ptx {

std::optional<ScalarType> parseType(StringRef word) {
  if (word == "pred")
    return ScalarType{1, false, true};
  StringRef family = word.take_while(llvm::isAlpha);
  StringRef rest = word.drop_front(family.size());
  unsigned bits = 0, count = 1;
  constexpr unsigned kMaxBits = 128, kMaxCount = 4;
  if (!llvm::is_contained({"b", "u", "s", "f", "bf", "tf"}, family) ||
      rest.consumeInteger(10, bits) ||
      (rest.consume_front("x") && rest.consumeInteger(10, count)) ||
      !rest.empty() || !bits || bits > kMaxBits || !count || count > kMaxCount)
    return std::nullopt;
  return ScalarType{bits * count, family == "s",
                    !family.ends_with("f") && count == 1 && bits <= 64};
}

std::optional<Space> parseSpace(StringRef word) {
  return llvm::StringSwitch<std::optional<Space>>(word.split(':').first)
      .Case("global", Space::Global)
      .Case("shared", Space::Shared)
      .Case("local", Space::Local)
      .Case("const", Space::Constant)
      .Case("param", Space::Parameter)
      .Default(std::nullopt);
}

/// Whether `word` is one of the `words`, which spaces separate.
static bool isAmong(StringRef word, StringRef words) {
  return llvm::is_contained(llvm::split(words, ' '), word);
}

bool Opcode::hasOnly(StringRef known) const {
  return llvm::all_of(modifiers, [&](StringRef modifier) {
    return parseType(modifier) || parseSpace(modifier) ||
           isAmong(modifier.split(':').first, known);
  });
}

/// The instructions that only compute their results, and that `ptxas` writes
/// out in place.
static constexpr StringLiteral kPureNames =
    "abs activemask add addc and bfe bfi bfind bmsk brev clmad clz cnot "
    "copysign cos createpolicy cvt cvta div dp2a dp4a elect ex2 fma fns "
    "getctarank isspacep istypep lg2 lop3 mad mad24 madc mapa match max min "
    "mma "
    "mov movmatrix mul mul24 neg not or popc prmt rcp redux rem rsqrt sad selp "
    "set setp shf shfl shl shr sin slct sqrt sub subc szext tanh testp "
    "vabsdiff "
    "vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 "
    "vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 xor";

/// The instructions with effects that are not on shared memory.
static constexpr StringLiteral kUnrelatedNames =
    "alloca applypriority brkpt discard griddepcontrol multimem nanosleep "
    "pmevent prefetch prefetchu setmaxnreg stackrestore stacksave suld suq "
    "sured sust tex tld4 txq";

static bool isArithmetic(const Opcode &opcode) {
  // These only move bits, whatever their type.
  if (isAmong(opcode.name, "mov selp"))
    return opcode.getType().bits && opcode.getType().bits <= 64 &&
           opcode.hasOnly("v2 v4");
  if (isAmong(opcode.name, "isspacep elect"))
    return opcode.hasOnly("sync");
  // Instructions, and the modifiers that the lifter knows of them.
  static constexpr std::array<std::array<StringRef, 2>, 9> kForms = {
      {{"abs activemask and bfe bfi brev clz cnot cvt div lop3 max min neg not "
        "or popc prmt rem shl shr xor",
        ""},
       {"add sub", "cc"},
       {"mul mul24 mad mad24", "lo hi wide cc"},
       {"set setp", "eq ne lt le gt ge lo ls hi hs and or xor"},
       {"shf bmsk szext", "l r clamp wrap"},
       {"bfind", "shiftamt"},
       {"cvta mapa", "to"},
       {"shfl", "sync up down bfly idx"},
       {"vote", "sync all any uni ballot"}}};
  return !opcode.types.empty() &&
         llvm::all_of(opcode.types,
                      [](ScalarType type) { return type.isInteger; }) &&
         llvm::any_of(kForms, [&](const auto &form) {
           return isAmong(opcode.name, form[0]) && opcode.hasOnly(form[1]);
         });
}

/// The modifiers of an access that the model of its cost has been checked
/// with, or that cannot matter.
static bool isKnownAccess(const Opcode &opcode) {
  if (isAmong(opcode.name, "ldmatrix stmatrix"))
    return opcode.hasOnly("sync aligned m8n8 x1 x2 x4 trans");
  if (opcode.name == "cp")
    return opcode.hasOnly("async ca cg L2");
  if (opcode.name == "wmma")
    return opcode.hasOnly("load store a b c d sync aligned row col m16n16k16 "
                          "m32n8k16 m8n32k16 m16n16k8 m8n8k4");
  return opcode.hasOnly(
      "weak volatile relaxed acquire release acq_rel cta cluster gpu sys ca cg "
      "cs lu cv wb wt nc L1 L2 v2 v4 v8 add inc dec min max and or xor cas "
      "exch "
      "noftz mmio");
}

static Role findAccessRole(const Opcode &opcode) {
  if (isKnownAccess(opcode))
    return Role::Memory;
  // Without a state space, the unknown modifier may be a new one.
  return opcode.space == Space::Generic ? Role::Unknown : Role::Other;
}

static bool isKnownProduct(const Opcode &opcode) {
  return opcode.has("mma_async") &&
         llvm::all_of(opcode.modifiers, [](StringRef modifier) {
           return parseType(modifier) || modifier.starts_with("m64n") ||
                  isAmong(modifier, "mma_async sp sync aligned satfinite and "
                                    "popc e4m3 e5m2");
         });
}

/// `form` is the first modifier of `opcode`.
static bool isFence(const Opcode &opcode, StringRef form) {
  if (opcode.name == "cp")
    return llvm::any_of(opcode.modifiers, [](StringRef modifier) {
      return isAmong(modifier,
                     "bulk mbarrier commit_group wait_group wait_all");
    });
  // The other forms of `tcgen05` read shared memory, or allocate through it.
  if (opcode.name == "tcgen05")
    return isAmong(form.split(':').first, "ld st wait fence commit shift");
  if (opcode.name == "wgmma")
    return isAmong(form, "fence commit_group wait_group");
  return form == "cp_fenceproxy" || opcode.name == kSpillPragma ||
         isAmong(opcode.name,
                 "bar barrier membar fence mbarrier clusterlaunchcontrol");
}

static Role findRole(const Opcode &opcode) {
  if (isArithmetic(opcode))
    return Role::Arithmetic;
  StringRef name = opcode.name;
  StringRef form = opcode.modifiers.empty() ? "" : opcode.modifiers.front();
  if (isAmong(name, "ld ldu st atom red ldmatrix stmatrix") ||
      (name == "wmma" && form != "mma") ||
      (name == "cp" && (opcode.has("ca") || opcode.has("cg"))))
    return findAccessRole(opcode);
  if (opcode.isPure || isAmong(name, kUnrelatedNames))
    return Role::Other;
  if (isFence(opcode, form))
    return Role::Fence;
  return llvm::StringSwitch<Role>(name)
      .Case("tensormap", form == "replace" ? Role::Memory : Role::Unknown)
      .Case("wgmma", isKnownProduct(opcode) ? Role::Product : Role::Unknown)
      .Case("bra", Role::Jump)
      .Case("brx", Role::Jump)
      .Case("call", Role::Call)
      .Case("ret", Role::Return)
      .Case("exit", Role::Exit)
      .Case("trap", Role::Trap)
      .Default(Role::Unknown);
}

bool Opcode::callsSubroutine() const {
  // The tensor cores of later GPUs lack these forms.
  if (name == "mma" || has("mma"))
    return (has("m8n8k4") && !has("f64")) || has("s4") || has("u4") ||
           has("b1");
  bool isQuick = getType().bits == 32 &&
                 (getType().isInteger || has("approx") || has("full"));
  return !isQuick && isAmong(name, "div rem sqrt rcp rsqrt") &&
         !(has("approx") && has("ftz"));
}

static MergesAcross findMerging(const Opcode &opcode) {
  if (llvm::is_contained({Role::Jump, Role::Return, Role::Exit}, opcode.role))
    return MergesAcross::All;
  if (opcode.isPure)
    return opcode.callsSubroutine() ? MergesAcross::Perhaps : MergesAcross::All;
  if (opcode.has("commit_group") || opcode.name == "setmaxnreg" ||
      opcode.role == Role::Trap)
    return MergesAcross::Loads;
  if (opcode.role == Role::Fence)
    return isAmong(opcode.name, "tcgen05 clusterlaunchcontrol tensormap")
               ? MergesAcross::Perhaps
               : MergesAcross::None;
  if (opcode.role != Role::Memory)
    return isAmong(opcode.name, "griddepcontrol nanosleep")
               ? MergesAcross::None
               : MergesAcross::Perhaps;
  bool isLoad =
      opcode.name == "ld" || opcode.name == "ldu" || opcode.has("load");
  // ptxas cannot tell where a generic access goes.
  if (opcode.space == Space::Generic)
    return isLoad ? MergesAcross::Loads : MergesAcross::Perhaps;
  // An atomic on 16-bit floats is a loop.
  return !isLoad && (opcode.isOrdered() || opcode.has("noftz"))
             ? MergesAcross::Perhaps
             : MergesAcross::All;
}

Opcode::Opcode(StringRef text) : text(text) {
  text.split(modifiers, '.');
  name = modifiers.front();
  modifiers.erase(modifiers.begin());
  for (StringRef modifier : llvm::reverse(modifiers))
    space = parseSpace(modifier).value_or(space);
  for (StringRef modifier : modifiers)
    if (std::optional<ScalarType> type = parseType(modifier))
      types.push_back(*type);
  isPure = isAmong(name, kPureNames) || (name == "wmma" && has("mma"));
  role = findRole(*this);
  mergesAcross = findMerging(*this);
  hasResult = isAmong(name, "bar barrier")
                  ? has("red")
                  : role != Role::Jump && !has("dealloc") &&
                        !isAmong(name, "nanosleep setmaxnreg stackrestore");
}

} // namespace mlir::swz::ptx
