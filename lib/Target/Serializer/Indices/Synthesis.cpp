//===- Synthesis.cpp - Few instructions for a bit form --------------------===//

#include "Target/Serializer/Indices/Synthesis.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

#include <cmath>

namespace mlir::swz::indices {

static constexpr uint32_t kNoMask = ~uint32_t{0};
static constexpr int kLastBit = kWordBits - 1;

static uint32_t shiftLeft(uint32_t word, int shift) {
  return shift >= 0 ? word << shift : word >> -shift;
}

static Instruction::BinaryOps getShiftOp(int shift) {
  return shift >= 0 ? Instruction::Shl : Instruction::LShr;
}

/// The value before the loop that `value` counts in, if `bits` are the same in
/// both. Otherwise null.
static Value *getLoopStart(Value *value, uint32_t bits) {
  using namespace llvm::PatternMatch;
  auto keepsBits = [&](const llvm::APInt *step) {
    return step->countr_zero() >= static_cast<unsigned>(llvm::bit_width(bits));
  };
  const llvm::APInt *step = nullptr;
  if (Value *source = nullptr;
      match(value, m_Add(m_Value(source), m_APInt(step))) && keepsBits(step))
    value = source;
  auto *phi = llvm::dyn_cast<llvm::PHINode>(value);
  llvm::BinaryOperator *next = nullptr;
  Value *start = nullptr, *increment = nullptr;
  bool counts =
      phi && llvm::matchSimpleRecurrence(phi, next, start, increment) &&
      match(next, m_Add(m_Specific(phi), m_APInt(step))) && keepsBits(step);
  return counts ? start : nullptr;
}

uint32_t Synthesizer::getPossibleBits(unsigned atom) {
  auto [entry, isNew] = possibleBits.try_emplace(atom);
  if (isNew)
    entry->second = forms.getPossibleBits(atom, emitter.getUser());
  return entry->second;
}

/// Leaves out the bits that a branch around the user shows to be zero.
BitForm Synthesizer::dropZeroBits(BitForm form) {
  llvm::erase_if(form.images, [&](BitImage image) {
    return !(getPossibleBits(image.atom) >> image.bit & 1);
  });
  return form;
}

Synthesizer::Term Synthesizer::makeField(Term::Kind kind, unsigned atom,
                                         int shift, uint32_t mask) {
  uint32_t source = getPossibleBits(atom);
  if (kind == Term::Kind::ReversedField)
    source = llvm::reverseBits(source);
  return {kind,
          atom,
          forms.getAtom(atom),
          shift,
          shiftLeft(source, shift) & ~mask ? mask : kNoMask,
          /*factor=*/1,
          /*bits=*/mask};
}

/// A loop with a step of 4 never changes the low two bits of its induction
/// variable. A term that reads only such bits takes them from the loop's start.
void Synthesizer::moveToLoopStart(Term &term) {
  uint32_t read = term.kind == Term::Kind::Bit
                      ? uint32_t{1} << term.shift
                      : shiftLeft(term.bits, -term.shift);
  if (term.kind == Term::Kind::ReversedField)
    read = llvm::reverseBits(read);
  if (Value *start = getLoopStart(term.source, read);
      start && emitter.isAvailable(start)) {
    term.source = start;
    term.mask = term.bits;
  }
}

/// Copies of one atom that do not overlap are one product. Returns whether
/// `other` has become part of `term`.
bool Synthesizer::mergeFields(Term &term, const Term &other) {
  Value *atom = forms.getAtom(term.atom);
  auto isCopy = [&](const Term &each) {
    return each.kind == Term::Kind::Field && each.shift >= 0 &&
           each.source == atom;
  };
  if (!isCopy(term) || !isCopy(other))
    return false;
  uint32_t possible = getPossibleBits(term.atom),
           factor = term.factor << term.shift;
  uint32_t reached = possible * factor, added = possible << other.shift;
  if (reached & added)
    return false;
  term.shift = 0;
  term.factor = factor + (uint32_t{1} << other.shift);
  term.bits |= other.bits;
  term.mask = (reached | added) & ~term.bits ? term.bits : kNoMask;
  return true;
}

/// Adds terms for `images`, which belong to one atom, and clears their masks.
/// Takes the term that covers the most for each instruction, again and again.
void Synthesizer::cover(llvm::MutableArrayRef<BitImage> images, Plan &plan) {
  using Kind = Term::Kind;
  unsigned atom = images.front().atom;
  size_t first = plan.terms.size();
  bool isReversed = false;
  while (llvm::any_of(images, [](BitImage image) { return image.mask; })) {
    // A field is a diagonal of the matrix from the atom's bits to the result's.
    std::array<uint32_t, size_t{2} * kWordBits> fields{}, reversed{};
    for (BitImage image : images)
      for (uint32_t rest = image.mask; rest; rest &= rest - 1) {
        unsigned to = llvm::countr_zero(rest);
        fields[kLastBit + to - image.bit] |= uint32_t{1} << to;
        reversed[to + image.bit] |= uint32_t{1} << to;
      }
    Term best{};
    double bestYield = 0;
    auto consider = [&](const Term &term, double instructions) {
      if (double yield = llvm::popcount(term.bits) / instructions;
          yield > bestYield)
        std::tie(best, bestYield) = std::pair{term, yield};
    };
    for (int shift = -kLastBit; shift <= kLastBit; ++shift) {
      if (uint32_t mask = fields[kLastBit + shift])
        consider(makeField(Kind::Field, atom, shift, mask), 2);
      if (uint32_t mask = reversed[kLastBit + shift])
        consider(makeField(Kind::ReversedField, atom, shift, mask),
                 isReversed ? 2 : 4.5);
    }
    for (BitImage image : images)
      consider({Kind::Bit, atom, forms.getAtom(atom),
                static_cast<int>(image.bit), kNoMask, image.mask, image.mask},
               3);
    isReversed |= best.kind == Kind::ReversedField;
    for (BitImage &image : images) {
      uint32_t bit = uint32_t{1} << image.bit;
      if (best.kind != Kind::Bit)
        image.mask &=
            ~shiftLeft(best.kind == Kind::Field ? bit : llvm::reverseBits(bit),
                       best.shift);
      else if (static_cast<int>(image.bit) == best.shift)
        image.mask = 0;
    }
    moveToLoopStart(best);
    if (llvm::none_of(llvm::drop_begin(plan.terms, first),
                      [&](Term &term) { return mergeFields(term, best); }))
      plan.terms.push_back(best);
  }
}

Synthesizer::Plan Synthesizer::planXors(const BitForm &form,
                                        const Known *start) {
  BitForm rest = start ? form ^ dropZeroBits(start->form) : form;
  Plan plan{start, {}, rest.constant};
  for (llvm::MutableArrayRef<BitImage> images = rest.images; !images.empty();) {
    llvm::MutableArrayRef<BitImage> own = images.take_while(
        [&](BitImage image) { return image.atom == images.front().atom; });
    cover(own, plan);
    images = images.drop_front(own.size());
  }
  estimate(plan);
  return plan;
}

/// If no two bits of the atoms reach the same bit, each adds or subtracts a
/// number of its own. Bits whose numbers double are then one product.
std::optional<Synthesizer::Plan> Synthesizer::planSum(const BitForm &form) {
  Plan plan;
  plan.isSum = true;
  uint32_t seen = 0;
  for (BitImage image : form.images) {
    if (std::exchange(seen, seen | image.mask) & image.mask)
      return std::nullopt;
    uint32_t weight = (form.constant ^ image.mask) - form.constant;
    Term *term = llvm::find_if(plan.terms, [&](const Term &field) {
      return field.atom == image.atom &&
             field.factor << (image.bit + field.shift) == weight;
    });
    if (term == plan.terms.end()) {
      int zeros = std::min<int>(llvm::countr_zero(weight), image.bit);
      term = &plan.terms.emplace_back(
          Term{Term::Kind::Field, image.atom, forms.getAtom(image.atom),
               zeros - static_cast<int>(image.bit),
               /*mask=*/0, /*factor=*/0, /*bits=*/0});
      term->factor = static_cast<int32_t>(weight) >> zeros;
    }
    term->mask |= uint32_t{1} << (image.bit + term->shift);
  }
  for (Term &term : plan.terms)
    term.mask = makeField(term.kind, term.atom, term.shift, term.mask).mask;
  estimate(plan);
  return plan;
}

/// Orders the terms, and counts the instructions of `plan`. One instruction can
/// mask and XOR, XOR three words, or multiply and add.
void Synthesizer::estimate(Plan &plan) {
  auto getDepth = [&](const Term &term) {
    return emitter.getDepth(term.source);
  };
  auto isProduct = [](const Term &term) {
    return term.kind == Term::Kind::Field && term.mask == kNoMask &&
           term.shift >= 0;
  };
  auto getRank = [&](const Term &term) {
    return std::tuple{getDepth(term),   term.kind == Term::Kind::Bit,
                      !isProduct(term), term.atom,
                      term.shift,       term.kind,
                      term.bits};
  };
  llvm::sort(plan.terms, [&](const Term &a, const Term &b) {
    return getRank(a) < getRank(b);
  });
  unsigned depth = plan.start ? emitter.getDepth(plan.start->word) : 0;
  constexpr double kIterations = 8;
  auto count = [&](double instructions, unsigned loops) {
    plan.cost += instructions * std::pow(kIterations, loops);
  };
  count(plan.constant != 0, depth);
  bool isFirst = !plan.start, isReversed = false;
  uint32_t used =
      plan.start ? plan.start->form.getVaryingBits() | plan.start->form.constant
                 : 0;
  for (const Term &term : plan.terms) {
    depth = std::max(depth, getDepth(term));
    bool isAdded = plan.isSum || (isProduct(term) && !(used & term.bits));
    bool isShifted = emitter.find(getShiftOp(term.shift), term.source,
                                  emitter.getWord(std::abs(term.shift)));
    bool isMasked = term.mask != kNoMask, isScaled = term.factor != 1;
    if (term.kind == Term::Kind::Bit) {
      count(2.5, depth);
    } else {
      if (term.kind == Term::Kind::ReversedField)
        count(1 + !std::exchange(isReversed, true), getDepth(term));
      else if (!isShifted && !(isAdded && isProduct(term) && !isFirst))
        count(1, getDepth(term));
      count(isFirst   ? isMasked + isScaled
            : isAdded ? isMasked
                      : isScaled,
            getDepth(term));
      count(!isFirst, depth);
    }
    used |= term.bits;
    isFirst = false;
  }
}

Value *Synthesizer::build(const Plan &plan) {
  Value *result = plan.start ? plan.start->word : nullptr;
  uint32_t used =
      plan.start ? plan.start->form.getVaryingBits() | plan.start->form.constant
                 : 0;
  // An add fuses with a product, and an XOR with a mask.
  auto join = [&](Value *operand, uint32_t bits, bool prefersAdd) {
    bool isAdded = plan.isSum || (prefersAdd && !(used & bits));
    result = emitter.get(isAdded ? Instruction::Add : Instruction::Xor, result,
                         operand);
    used |= bits;
  };
  uint32_t constant = plan.constant;
  for (const Term &term : plan.terms) {
    Value *atom = term.source;
    // The constant goes in before the first term that changes faster.
    if (result && constant &&
        emitter.getDepth(atom) > emitter.getDepth(result)) {
      join(emitter.getWord(constant), constant, /*prefersAdd=*/false);
      constant = 0;
    }
    Value *word = emitter.resize(atom, kWordBits, /*isSigned=*/false);
    if (term.kind == Term::Kind::Bit) {
      Value *clear = result ? result : emitter.getWord(0);
      join(emitter.getWord(term.factor), term.bits, /*prefersAdd=*/false);
      result = emitter.selectByBit(word, term.shift, result, clear);
      continue;
    }
    if (term.kind == Term::Kind::ReversedField)
      word = emitter.reverseBits(word);
    word = emitter.get(getShiftOp(term.shift), word,
                       emitter.getWord(std::abs(term.shift)));
    Value *mask = emitter.getWord(term.mask);
    word = plan.isSum
               ? emitter.multiply(emitter.get(Instruction::And, word, mask),
                                  term.factor)
               : emitter.get(Instruction::And,
                             emitter.multiply(word, term.factor), mask);
    bool isFirst = !result, isProduct = term.mask == kNoMask && term.shift >= 0;
    join(word, term.bits, isProduct);
    if (isFirst && isProduct && constant && !(constant & used)) {
      join(emitter.getWord(constant), constant, /*prefersAdd=*/true);
      constant = 0;
    }
  }
  join(emitter.getWord(constant), constant, /*prefersAdd=*/false);
  return result;
}

std::pair<Value *, uint32_t> Synthesizer::emit(BitForm form) {
  possibleBits.clear();
  form = dropZeroBits(std::move(form));
  uint32_t added = form.takeConstantBits();
  if (form.images.empty())
    return {nullptr, added};

  // Starting from a word keeps it in a register, so only recent words and those
  // that are a constant away are tried.
  constexpr size_t kRecent = 6;
  llvm::SmallVector<size_t> starts = byImages[form.images];
  llvm::append_range(
      starts, llvm::seq(history.size() - std::min(history.size(), kRecent),
                        history.size()));
  llvm::SmallDenseMap<unsigned, uint32_t> atoms;
  for (BitImage image : form.images)
    atoms[image.atom] = getPossibleBits(image.atom);
  Plan best = planXors(form, nullptr);
  for (size_t index : starts) {
    const Known &start = history[index];
    // An atom that this address does not use may be poison here.
    bool holds = emitter.isAvailable(start.word) &&
                 llvm::all_of(start.possibleBits, [&](auto atom) {
                   return atoms.contains(atom.first) &&
                          !(atoms.at(atom.first) & ~atom.second);
                 });
    if (!holds)
      continue;
    Plan plan = planXors(form, &start);
    if (plan.terms.empty() && !plan.constant)
      return {start.word, added};
    if (plan.cost < best.cost ||
        (plan.cost == best.cost && plan.terms.size() < best.terms.size()))
      best = std::move(plan);
  }
  // A sum leaves its constant to the access, and is not remembered, since
  // building it again adds no instruction.
  if (std::optional<Plan> sum = planSum(form);
      sum && (sum->cost < best.cost ||
              (sum->cost == best.cost && sum->terms.size() == 1)))
    return {build(*sum), added + form.constant};

  Known known{form, build(best), atoms};
  byImages[form.images].push_back(history.size());
  return {history.emplace_back(std::move(known)).word, added};
}

} // namespace mlir::swz::indices
