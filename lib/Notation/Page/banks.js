// What both pages share: their data, and the view of one request's lanes on the banks.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const WARP_LANES = 32, BANK_BYTES = 4;

// Every element is made here, and a string among the children always becomes text. Keys such as `onclick` are listeners.
function fill(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes))
    typeof value === "function" ? element.addEventListener(key.slice(2), value) : element.setAttribute(key, value);
  for (const child of children.flat(Infinity))
    if (child instanceof Node || typeof child === "string") element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
function refill(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

const range = length => Array.from({length}, (_, index) => index);
const formatCount = count => Math.round(count).toLocaleString("en-US");
const countOf = (count, noun) => `${formatCount(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;
const isActive = (request, lane) => (request.mask >>> lane & 1) === 1;

// A row of buttons, of which `chosen` is pressed.
const makeChips = (labels, chosen, choose) => html("div", {class: "chips"}, labels.map((label, index) =>
  html("button", {"aria-pressed": index === chosen, onclick: () => choose(index)}, label)));

// "0-3, 8" for ascending numbers.
function formatLanes(lanes) {
  const runs = [];
  for (const lane of lanes)
    runs.at(-1)?.[1] === lane - 1 ? runs.at(-1)[1] = lane : runs.push([lane, lane]);
  return runs.map(([first, last]) => first === last ? first : `${first}-${last}`).join(", ");
}

// The wavefronts that serve one group of lanes. Each is a list of cells: a word, its bank, and the lanes that share it.
function serveGroup(model, request, lanes) {
  const wavefronts = [], cellsByBank = range(model.banks).map(() => []);
  for (const lane of lanes) {
    const word = Math.floor(request.offsets[lane] / BANK_BYTES), bank = (word % model.banks + model.banks) % model.banks;
    let cell = request.op !== "atomic" && cellsByBank[bank].find(other => other.word === word);
    if (!cell) {
      cell = {word, bank, lanes: []};
      (wavefronts[cellsByBank[bank].push(cell) - 1] ??= []).push(cell);
    }
    cell.lanes.push(lane);
  }
  return wavefronts;
}

// The wavefronts of each group of lanes. The rules are those of BankModel.cpp, and a test compares the two.
function serve(model, request) {
  const active = range(WARP_LANES).filter(lane => isActive(request, lane));
  const words = Math.max(request.bytes / BANK_BYTES, 1);
  const pairsUp = distance => active.every(lane =>
    !isActive(request, lane ^ distance) || request.offsets[lane] === request.offsets[lane ^ distance]);
  const isWideLoad = model.pairsLoads && words > 1 && request.op === "load";
  const size = Math.max(model.groupLanes / words, 1) * (isWideLoad && (pairsUp(1) || pairsUp(2)) ? 2 : 1);
  const groups = range(WARP_LANES / size).map(group => active.filter(lane => Math.floor(lane / size) === group))
    .filter(lanes => lanes.length);
  const endsEarly = active.length < WARP_LANES && active.at(-1) === active.length - 1;
  if (isWideLoad && endsEarly && size === 8 && groups.length > 1 &&
      serveGroup(model, request, [...groups[0], ...groups[1]]).length === 1)
    groups.splice(0, 2, [...groups[0], ...groups[1]]);
  return groups.map(lanes => serveGroup(model, request, lanes));
}

// Outlines a lane in every drawing on the page.
function lightLane(lane) {
  for (const cell of document.querySelectorAll(".lanes"))
    cell.classList.toggle("lit", cell.dataset.lanes.split(",").includes(String(lane)));
}

// A column for each bank, and a row for each wavefront.
function drawGroups(model, request, groups) {
  const rows = groups.flat().length, left = 22, top = 14, right = 670;
  const width = (right - left) / model.banks, height = rows > 16 ? 12 : 18, bottom = top + rows * height;
  const span = Math.min(Math.max(request.bytes / BANK_BYTES, 1), model.banks);
  const drawCell = ({bank, lanes}, y, isExcess) => {
    const [first] = lanes, x = left + bank * width, all = formatLanes(lanes);
    const bytes = [...new Set(lanes.map(lane => request.offsets[lane]))].join(", ");
    return svg("g", {class: isExcess ? "lanes late" : "lanes", "data-lanes": lanes,
                     onmouseenter: () => lightLane(first), onmouseleave: () => lightLane()},
      svg("title", {}, `lane${lanes.length > 1 ? "s" : ""} ${all}: byte ${bytes}, bank ${bank}`),
      svg("rect", {x: x + 1, y: y + 1, width: span * width - 2, height: height - 1.5, rx: 2}),
      svg("text", {x: x + span * width / 2, y: y + height / 2 + 0.5}, all.length * 5.6 < span * width ? all : `${first}+`));
  };
  const stripes = [], rules = [], cells = [];
  for (const wavefronts of groups)
    wavefronts.forEach((wavefront, index) => {
      const y = top + stripes.length * height, startsGroup = !index && stripes.length > 0;
      rules.push(svg("line", {class: startsGroup ? "group" : "", x1: left, x2: right, y1: y, y2: y}));
      stripes.push([svg("rect", {class: index ? "excess" : "needed", x: left, y, width: right - left, height}),
                    svg("text", {x: left / 2, y: y + height / 2}, String(stripes.length + 1))]);
      cells.push(wavefront.map(cell => drawCell(cell, y, index > 0)));
    });
  const banks = range(model.banks).map(bank => [
    svg("line", {x1: left + bank * width, x2: left + bank * width, y1: top, y2: bottom}),
    (width > 14 || bank % 2 === 0) && svg("text", {x: left + (bank + 0.5) * width, y: top / 2}, String(bank))]);
  return svg("svg", {viewBox: `0 0 ${right} ${bottom + 1}`, role: "img", "aria-label": "The lanes on the banks"},
    stripes, banks, rules, cells);
}

// The drawing of `request` under a heading, with its cost unless `showsCost` is false.
function drawBanks(heading, request, showsCost = true) {
  const groups = serve(data.model, request), wavefronts = groups.flat().length;
  const ways = Math.max(...groups.map(group => group.length));
  const cost = html("span", {class: `cost ${ways > 1 ? "bad" : "good"}`}, countOf(wavefronts, "wavefront"),
    ways > 1 ? `, ideal ${groups.length}: ${ways}-way conflict` : ": no conflict");
  return html("section", {class: "banks"},
    html("div", {class: "between"}, html("h3", {}, heading), showsCost && cost), drawGroups(data.model, request, groups));
}

const makeLegend = () => html("footer", {class: "dim"},
  "A column is a bank, a row is a wavefront, and a number in a cell is a lane. Red rows are the excess, which conflicts add.");
