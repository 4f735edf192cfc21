// The page of `swz conflicts --html`: the source with each line's excess, and the lanes of the selected line.

const getExcess = count => Math.max(count.wavefronts - count.ideal, 0);
const sumExcess = entries => entries.reduce((sum, entry) => sum + getExcess(entry), 0);
const isUnknown = count => count.certainty === "unknown";
const getFileName = path => path.split("/").at(-1);
const formatFrame = ([file, line]) => `${getFileName(data.files[file].name)}:${line}`;
const textsByFile = data.files.map(file => new Map(file.lines));

// An excess, with a bar for its share of `most`. `sign` goes before it.
function makeMeter(excess, most, hasUnknown, sign = "+") {
  if (excess < 0.5) return html("span", {class: `meter ${hasUnknown ? "dim" : "good"}`}, hasUnknown ? "?" : "0");
  const meter = html("span", {class: "meter bad"}, sign + formatCount(excess));
  meter.style.setProperty("--share", `${Math.max(100 * excess / most, 3)}%`);
  return meter;
}

const KEYWORDS = "__\\w+__ auto bool char const constexpr def do double else extern float for if int return struct " +
  "template typename unsigned void volatile while";
const TOKENS = {
  comment: /\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*\s.*|(?<=^|\s)# .*/.source,
  keyword: `\\b(?:${KEYWORDS.replaceAll(" ", "|")})\\b|^\\s*#\\w+`,
  literal: /"[^"]*"|(?<![\w%$.])\d[\w.]*/.source,
};
const TOKEN = new RegExp(Object.values(TOKENS).map(pattern => `(${pattern})`).join("|"));
const highlight = text => text.split(TOKEN).map((part, index) =>
  part && (index % 4 ? html("span", {class: Object.keys(TOKENS)[index % 4 - 1]}, part) : part));

function describeCount(count) {
  if (isUnknown(count) && !count.wavefronts) return html("span", {class: "dim"}, "wavefronts unknown");
  return html("span", {},
    html("span", {class: getExcess(count) ? "bad" : ""}, isUnknown(count) ? "at least " : "", countOf(count.wavefronts, "wavefront")),
    `, ideal ${formatCount(count.ideal)}`,
    "advised" in count && ["; ", html("span", {class: count.advised > count.wavefronts ? "bad" : "good"},
      `${formatCount(count.advised)} with the advice`)]);
}

// The lanes of an entry's worst request, now and under the advice.
function drawEntry(entry) {
  if (!entry.request) return [];
  // Some instructions have rules of their own. An add of 1 serves the lanes on one word together, as a store does.
  const matches = op => serve(data.model, {...entry.request, op}).flat().length === entry.requestWavefronts;
  const op = [entry.request.op, "store"].find(matches);
  const draw = (heading, request) => request && drawBanks(heading, {...request, op: op ?? request.op}, Boolean(op));
  return [draw(getExcess(entry) ? "Its worst request" : "One of its requests", entry.request),
    !op && html("p", {class: "dim"}, `This request takes ${countOf(entry.requestWavefronts, "wavefront")}, since ` +
      (entry.request.op === "cp.async" ? "its addresses in global memory count too." : "this instruction has rules of its own.")),
    draw("The same lanes with the advice", entry.advisedRequest)];
}

function showEntries(side, kernel, entries, chosen) {
  const entry = entries[chosen], getArray = each => kernel.arrays[each.array]?.name;
  const hasOneChain = entries.every(other => String(other.frames) === String(entry.frames));
  const getLabel = each => [getArray(each), !hasOneChain && `line ${each.frames.map(frame => frame[1]).join(" from ")}`,
    getExcess(each) >= 0.5 && `+${formatCount(getExcess(each))}`].filter(Boolean).join(", ") || each.op;
  const [own, ...callers] = entry.frames;
  refill(side,
    html("div", {class: "between"}, html("h2", {class: "mono"}, own ? formatFrame(own) : entry.op), describeCount(entry)),
    own && html("p", {class: "mono quote"}, highlight(textsByFile[own[0]].get(own[1])?.trim() ?? "")),
    html("p", {class: "dim"}, html("code", {}, entry.op), getArray(entry) && [" on ", html("code", {}, getArray(entry))],
      entry.bytes > 0 && `, ${countOf(entry.bytes, "byte")} for each lane`, entry.library && `, in ${entry.library}`,
      callers.map(frame => `, from ${formatFrame(frame)}`)),
    entry.notes.map(note => html("p", {class: "dim"}, note)),
    entries.length > 1 && makeChips(entries.map(getLabel), chosen, index => showEntries(side, kernel, entries, index)),
    drawEntry(entry), entry.request && makeLegend());
}

// One file's listing. `entriesByLine` has the entries that each line makes or calls. Only the lines near an entry that
// `isNotable`, and the declarations of `arrays`, are not folded.
function makeListing(texts, entriesByLine, arrays, isNotable, makeButton) {
  const CONTEXT_LINES = 3, MIN_FOLDED = 5;
  const numbers = [...new Set([...texts.keys(), ...entriesByLine.keys()])].sort((a, b) => a - b);
  const lastLine = Math.max(...entriesByLine.keys());
  const declarations = arrays.map(({name}) => [...texts].findLast(([number, text]) =>
    number < lastLine && text.includes("__shared__") && text.split(/\W/).includes(name.split("[")[0]))?.[0]);
  const isNear = number => declarations.includes(number) ||
    range(2 * CONTEXT_LINES + 1).some(step => entriesByLine.get(number + step - CONTEXT_LINES)?.some(isNotable));
  const makeLine = number => {
    const entries = entriesByLine.get(number), text = texts.get(number) ?? entries[0].op;
    const code = html("span", {class: "code"}, highlight(text)), cells = [html("span", {class: "dim"}, String(number)), code];
    code.style.setProperty("--hang", `${Math.min(text.match(/^ */)[0].length, 24) + 4}ch`);
    return entries ? makeButton(number, entries, cells) : html("div", {class: "line"}, html("span", {}), cells);
  };
  // The page does not hold the lines that are far from all accesses.
  const makeLines = run => run.map((number, index) =>
    [index > 0 && number > run[index - 1] + 1 && html("div", {class: "fold"}, "\u22ee"), makeLine(number)]).flat().filter(Boolean);
  const runs = [];
  for (const number of numbers)
    runs.length && isNear(runs.at(-1)[0]) === isNear(number) ? runs.at(-1).push(number) : runs.push([number]);
  return html("div", {class: "listing"}, runs.map(run => isNear(run[0]) || run.length < MIN_FOLDED ? makeLines(run) :
    html("button", {class: "fold", onclick: event => event.target.replaceWith(...makeLines(run))},
      `Show lines ${run[0]}-${run.at(-1)}`, run.some(number => entriesByLine.has(number)) && ", with no known excess")));
}

function makeSource(kernel, side) {
  // The entries come worst first, and so do the files.
  const files = new Map();
  for (const entry of kernel.lines)
    for (const [file, line] of [...entry.frames, ...entry.candidates]) {
      const lines = files.get(file) ?? files.set(file, new Map()).get(file);
      const entries = lines.get(line) ?? lines.set(line, []).get(line);
      if (!entries.includes(entry)) entries.push(entry);
    }
  const most = [...files.values()].flatMap(lines => [...lines.values()]).reduce((most, each) => Math.max(most, sumExcess(each)), 0);
  // In a long kernel, the lines that need no attention would push the others off the screen.
  const FEW_ENTRIES = 12, needsAttention = entry => getExcess(entry) > 0 || (isUnknown(entry) && isUnknown(kernel));
  const isNotable = kernel.lines.length > FEW_ENTRIES && kernel.lines.some(needsAttention) ? needsAttention : () => true;
  let selected;
  const select = (button, entries) => {
    selected?.setAttribute("aria-pressed", false);
    (selected = button).setAttribute("aria-pressed", true);
    showEntries(side, kernel, entries, 0);
  };
  if (kernel.lines.length) showEntries(side, kernel, kernel.lines.slice(0, 1), 0);
  return [...files].map(([file, entriesByLine]) => html("section", {class: "card file"},
    html("h2", {}, html("span", {class: "dim"}, "Excess"), html("code", {title: data.files[file].name}, getFileName(data.files[file].name),
      html("span", {class: "dim folder"}, data.files[file].name.replace(/[^/]*$/, "")))),
    makeListing(textsByFile[file], entriesByLine, kernel.arrays, isNotable, (number, entries, cells) => {
      const isHere = frame => String(frame) === String([file, number]);
      const own = entries.filter(entry => isHere(entry.frames[0]));
      // An entry with candidates counts at the likeliest, and leaves the excess of the others in question.
      const charged = entries.filter(entry => entry.frames.some(isHere));
      const isUnsure = entries.some(entry => getExcess(entry) && entry.candidates.some(isHere));
      const button = html("button", {class: own.length ? "line" : "line called", "aria-pressed": false,
                                     onclick: () => select(button, [...new Set([...charged, ...entries])])},
        makeMeter(sumExcess(charged), most, isUnsure || entries.some(isUnknown), isUnsure ? "\u2248" : "+"), cells);
      if (own.includes(kernel.lines[0])) button.click();
      return button;
    })));
}

function makeHeader(kernel) {
  const total = (value, label, style) => html("div", {}, html("b", {class: style}, value), html("span", {class: "dim"}, label));
  return html("header", {},
    html("div", {}, html("h1", {title: kernel.fullName}, kernel.name), html("p", {class: "dim"}, kernel.notes.join(" "))),
    html("div", {class: "totals"}, isUnknown(kernel) ? total("?", "wavefronts, unknown", "dim") : [
      total(formatCount(kernel.wavefronts), `wavefronts, ${kernel.certainty}`, getExcess(kernel) ? "bad" : "good"),
      total(formatCount(kernel.ideal), "ideal", ""),
      "advised" in kernel && total(formatCount(kernel.advised), "with the advice", "good")]));
}

const makeArray = array => html("div", {},
  html("div", {class: "between"}, html("h2", {class: "mono"}, array.name), describeCount(array)),
  array.advice.map(sentence => html("p", {}, sentence)), array.reason && html("p", {class: "dim"}, `No advice: ${array.reason}.`));

const view = html("div", {class: "stack"});
const kernels = [...data.kernels].sort((a, b) => getExcess(b) - getExcess(a) || b.lines.length - a.lines.length);
const kernelButtons = kernels.map((kernel, index) => html("button", {title: kernel.fullName, onclick: () => showKernel(index)},
  makeMeter(getExcess(kernel), getExcess(kernels[0]), isUnknown(kernel)),
  html("span", {class: "mono"}, kernel.name), html("span", {class: "dim mono"}, getFileName(kernel.input))));

function showKernel(index) {
  const kernel = kernels[index], side = html("aside", {class: "card side"});
  kernelButtons.forEach((button, other) => button.setAttribute("aria-pressed", other === index));
  const arrays = [...kernel.arrays].sort((a, b) => getExcess(b) - getExcess(a));
  refill(view, makeHeader(kernel), kernel.lines.length > 0 && html("div", {class: "columns"},
    html("div", {class: "stack"}, arrays.length > 0 && html("section", {class: "card arrays"}, arrays.map(makeArray)), makeSource(kernel, side)),
    side));
}

document.body.append(html("main", {class: "stack"}, kernels.length > 1 && html("nav", {class: "card file"},
  html("h2", {}, html("span", {class: "dim"}, "Excess"), countOf(kernels.length, "kernel")),
  html("div", {class: "kernels"}, kernelButtons)), view));
if (kernels.length) showKernel(0);
