// The page of `swz layout --html`: a tile, and one warp's access that the reader chooses.

const {rows, columns, elementBits, offsets} = data;
const elementBytes = Math.ceil(elementBits / 8);
const WIDTHS = [1, 2, 4, 8, 16].filter(bytes => bytes >= Math.min(elementBytes, 16));
const toElements = bytes => Math.floor(bytes * 8 / elementBits);
const toBytes = elements => elements * elementBits / 8;
const getBank = physical => Math.floor(toBytes(physical) / BANK_BYTES) % data.model.banks;

// The value of an integer expression in C's syntax, for one lane.
function evaluate(text, lane) {
  const LEVELS = [
    {"|": (a, b) => a | b}, {"^": (a, b) => a ^ b}, {"&": (a, b) => a & b},
    {"<<": (a, b) => a << b, ">>": (a, b) => a >> b}, {"+": (a, b) => a + b, "-": (a, b) => a - b},
    {"*": (a, b) => a * b, "/": (a, b) => Math.trunc(a / b), "%": (a, b) => a % b}];
  const tokens = text.match(/\w+|<<|>>|\S/g) ?? [];
  const refuse = (wanted, found) => {
    throw new Error(`In "${text}": expected ${wanted}${found ? `, not "${found}"` : " at the end"}.`);
  };
  const parseOperand = () => {
    const token = tokens.shift();
    if (token === "lane") return lane;
    if (token === "-") return -parseOperand();
    if (token !== "(") return /^(\d+|0x[\da-f]+)$/i.test(token) ? Number(token) : refuse("a number or lane", token);
    const value = parse(0), closing = tokens.shift();
    return closing === ")" ? value : refuse(")", closing);
  };
  const parse = level => {
    if (level === LEVELS.length) return parseOperand();
    let value = parse(level + 1);
    while (Object.hasOwn(LEVELS[level], tokens[0])) {
      value = LEVELS[level][tokens.shift()](value, parse(level + 1));
      if (!Number.isFinite(value)) throw new Error(`In "${text}": lane ${lane} divides by 0.`);
    }
    return value;
  };
  const value = parse(0);
  return tokens.length ? refuse("an operator", tokens[0]) : value;
}

// Each pattern gives a lane's row and column, if a lane moves `n` elements. Some also fix the instruction.
const times = (text, n) => n === 1 ? text : `${text} * ${n}`;
const PATTERNS = [
  {name: "Down a column", place: n => rows < WARP_LANES ? [`lane % ${rows}`, times(`lane / ${rows}`, n)] : ["lane", "0"]},
  {name: "Along a row", place: n => {
    const lanes = Math.max(Math.floor(columns / n), 1);
    return lanes < WARP_LANES ? [`lane / ${lanes}`, times(`lane % ${lanes}`, n)] : ["0", times("lane", n)];
  }},
  {name: "Diagonal", place: n => ["lane", times("lane", n)]},
  {name: "ldmatrix.x4", op: "ldmatrix", bytes: 16, place: n => {
    const height = rows < 16 ? 8 : 16;
    return [`lane % ${height}`, times(`lane / ${height}`, n)];
  }},
  {name: "mma accumulator", op: "store", bytes: Math.min(2 * elementBytes, 16), place: n => ["lane / 4", times("lane % 4", n)]},
];
if (data.access) PATTERNS.push({name: "From the command line", op: data.access.op, bytes: data.access.bytes});

const makeSelect = (id, values) =>
  html("select", {id, onchange: () => choose(pattern, false)}, values.map(value => html("option", {}, String(value))));
const makeInput = id => html("input", {id, spellcheck: false, autocomplete: "off", oninput: () => choose(-1, false)});
const fields = {
  row: makeInput("row"), column: makeInput("column"), bytes: makeSelect("bytes", range(5).map(power => 1 << power).filter(
    bytes => WIDTHS.includes(bytes) || bytes === data.access?.bytes)),
  op: makeSelect("op", ["load", "store", "atomic", "ldmatrix", "stmatrix", "cp.async"]),
};
const patternChips = html("div", {}), viewChips = html("div", {}), status = html("p", {id: "status"});
const canvas = html("canvas", {}), caption = html("p", {class: "dim"}), side = html("aside", {class: "card side"});
// The index in PATTERNS, or -1 for the reader's own. The origin is added to each lane's row and column.
let pattern = 0, origin = [0, 0], showsMemory = false;

// The chosen request, in the bytes of the row-major tile. Lanes that fall outside the tile are inactive.
function getRequest() {
  const request = {op: fields.op.value, bytes: Number(fields.bytes.value), mask: 0, offsets: []};
  for (const lane of range(WARP_LANES)) {
    let offset = data.access?.offsets[lane];
    if (PATTERNS[pattern] && !PATTERNS[pattern].place) {
      if (!isActive(data.access, lane)) continue;
    } else {
      const row = origin[0] + evaluate(fields.row.value, lane), column = origin[1] + evaluate(fields.column.value, lane);
      offset = toBytes(row * columns + column);
      if (row < 0 || column < 0 || column >= columns) continue;
    }
    if (offset + request.bytes > toBytes(offsets.length)) continue;
    if (offset % request.bytes)
      throw new Error(`Lane ${lane} is misaligned: byte ${offset} is not a multiple of ${request.bytes}.`);
    request.mask |= 1 << lane;
    request.offsets[lane] = offset;
  }
  if (!request.mask) throw new Error("No lane is inside the tile.");
  return request;
}

function drawPhysical(request) {
  if (request.bytes > data.chunkBytes)
    return html("p", {class: "banks bad"},
      `This layout keeps only ${countOf(data.chunkBytes, "byte")} together, so it would split an access of ${request.bytes}.`);
  const apply = offset => toBytes(offsets[toElements(offset)] - toElements(offset)) + offset;
  return drawBanks("In this layout", {...request, offsets: request.offsets.map(apply)});
}

// The element at each physical offset. Padding has none.
const elementsByOffset = [];
offsets.forEach((offset, element) => elementsByOffset[offset] = element);

function drawTile(request) {
  const MAX_ROWS = 256, MAX_COLUMNS = 256;
  const lanesByElement = new Map();
  request?.offsets.forEach((offset, lane) => {
    for (let element = toElements(offset); toBytes(element) < offset + request.bytes; ++element)
      if (!lanesByElement.has(element)) lanesByElement.set(element, lane);
  });
  const pitch = showsMemory ? data.pitch : columns, total = (showsMemory ? elementsByOffset : offsets).length;
  const across = Math.min(pitch, MAX_COLUMNS), down = Math.min(Math.ceil(total / pitch), MAX_ROWS);
  const width = Math.max(Math.min(Math.floor(canvas.parentNode.clientWidth / across), 30), 4);
  const height = Math.min(Math.max(width, down > 40 ? 4 : 14), 18), scale = devicePixelRatio;
  Object.assign(canvas, {width: across * width * scale, height: down * height * scale});
  canvas.style.width = `${across * width}px`;
  const context = canvas.getContext("2d");
  context.scale(scale, scale);
  Object.assign(context, {textAlign: "center", textBaseline: "middle"});
  const getElement = index => showsMemory ? elementsByOffset[index] : index < total ? index : undefined;
  for (const y of range(down))
    for (const x of range(across)) {
      const element = getElement(y * pitch + x), lane = lanesByElement.get(element), gap = width > 6 ? 1 : 0;
      if (element === undefined) continue;
      const bank = getBank(offsets[element]), isAccessed = lane !== undefined;
      context.fillStyle = `hsl(${bank * 360 / data.model.banks} 65% ${isAccessed ? 30 : 84}%)`;
      const run = isAccessed ? Math.max(toElements(request.bytes), 1) : 1, endsRun = (element + 1) % run === 0;
      context.fillRect(x * width, y * height, endsRun ? width - gap : width, height - gap);
      // An accessed run of elements is labelled once, when its last element is drawn.
      const largest = isAccessed ? WARP_LANES : showsMemory ? columns : data.model.banks;
      if (!endsRun || height < 9 || run * width < 3 + 6 * String(largest - 1).length) continue;
      context.fillStyle = isAccessed ? "#fff" : "#4a525c";
      context.font = isAccessed ? "bold 10px monospace" : "9px monospace";
      context.fillText(lane ?? (showsMemory ? element % columns : bank), (x + 1 - run / 2) * width - 0.5, (y + 0.5) * height);
    }
  const hint = (showsMemory ? "Elements in the order of their addresses, numbered by column. " : "Elements by row and column. ") +
    "The colour is the bank. Accessed elements are dark, and show their lane. Click an element to move the access there." +
    (across * down < total ? ` Only the first ${down} rows and ${across} columns are drawn.` : "");
  caption.textContent = hint;
  const pointAt = event => getElement(Math.floor(event.offsetY / height) * pitch + Math.floor(event.offsetX / width));
  canvas.onmousemove = event => {
    const element = pointAt(event), lane = lanesByElement.get(element);
    lightLane(lane);
    canvas.title = element === undefined ? "padding" : `row ${Math.floor(element / columns)}, column ${element % columns}: ` +
      `offset ${offsets[element]}, bank ${getBank(offsets[element])}${lane === undefined ? "" : `, lane ${lane}`}`;
  };
  canvas.onclick = event => {
    const element = pointAt(event), column = element % columns;
    if (element === undefined) return;
    origin = [Math.floor(element / columns), column - column % Math.max(toElements(fields.bytes.value), 1)];
    update();
  };
}

function update() {
  let request;
  try {
    request = getRequest();
    const idle = range(WARP_LANES).filter(lane => !isActive(request, lane));
    status.className = "dim";
    status.textContent = (origin.some(Boolean) ? `Moved by ${countOf(origin[0], "row")} and ${countOf(origin[1], "column")}. ` : "") +
      (idle.length ? `Inactive, or outside the tile: lanes ${formatLanes(idle)}.` : "");
  } catch (error) {
    status.className = "bad";
    status.textContent = error.message;
  }
  refill(patternChips, makeChips(PATTERNS.map(each => each.name), pattern, index => choose(index, true)));
  refill(viewChips, makeChips(["Tile", "Memory"], Number(showsMemory), index => { showsMemory = index === 1; update(); }));
  refill(side, html("h2", {}, "The lanes on the banks"),
    request ? [drawPhysical(request), drawBanks("In plain row-major order", request), makeLegend()]
            : html("p", {class: "dim"}, "No valid access."));
  drawTile(request);
}

// Takes the pattern `index`. With `isNew` it was just picked, and also sets the instruction.
function choose(index, isNew) {
  const chosen = PATTERNS[pattern = index];
  if (isNew) {
    fields.op.value = chosen.op ?? "load";
    fields.bytes.value = chosen.bytes ?? fields.bytes.value;
  }
  fields.bytes.disabled = fields.op.value.endsWith("matrix");
  if (fields.bytes.disabled) fields.bytes.value = 16;
  if (chosen) {
    origin = [0, 0];
    [fields.row.value, fields.column.value] = chosen.place?.(Math.max(toElements(fields.bytes.value), 1)) ?? ["", ""];
  }
  update();
}

const label = (text, field) => html("label", {}, text, field);
document.body.append(html("main", {class: "stack"},
  html("header", {}, html("h1", {}, data.title)),
  html("div", {class: "columns"},
    html("div", {class: "stack"},
      html("section", {class: "card"}, html("h2", {}, "One warp's access"), patternChips,
        html("div", {class: "fields"}, label("Row of a lane", fields.row), label("Column of a lane", fields.column),
          label("Bytes for each lane", fields.bytes), label("Instruction", fields.op)), status),
      html("section", {class: "card"}, viewChips, html("div", {class: "tile"}, canvas), caption),
      html("section", {class: "card"}, html("h2", {}, "The same layout in other notations"),
        html("div", {class: "notations"}, data.notations.map(([notation, text]) =>
          [html("span", {class: "dim"}, notation), html("code", {}, text)])))),
    side)));
// A swizzle is made for accesses as wide as the chunks that it keeps together.
fields.bytes.value = WIDTHS.includes(data.chunkBytes) && data.chunkBytes < toBytes(columns) ? data.chunkBytes : WIDTHS[0];
choose(data.access ? PATTERNS.length - 1 : 0, true);
addEventListener("resize", update);
