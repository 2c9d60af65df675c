// Draws `timeline` along `axes`. Text from the source enters the page through textContent alone.
const LANE = 32, BAR = 22, HEADING = 24, MARGIN = 8, CHARACTER = 6.4, TICK_SPACING = 110;
const MANY_STEPS = 200, MAX_WIDTH = 4e6;
const byId = (id) => document.getElementById(id);
const view = byId("view"), svg = byId("lanes");
const state = { zoom: 1, selected: null };

function html(parent, tag, text, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

// message writes a text in which backquotes enclose code.
function message(parent, text) {
  text.split("`").forEach((piece, i) => (i % 2 ? html(parent, "code", piece) : parent.append(piece)));
}

function shape(parent, tag, attributes, text) {
  const element = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text) element.textContent = text;
  return parent.appendChild(element);
}

function formatTime(us, digits = 3) {
  const [unit, size] = us >= 1e6 ? ["s", 1e6] : us >= 1e3 ? ["ms", 1e3] : ["µs", 1];
  return `${Number((us / size).toPrecision(digits))} ${unit}`;
}

function formatBytes(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${Number((bytes / 1024 ** power).toPrecision(4))} ${["bytes", "KB", "MB", "GB"][power]}`;
}

// Lanes

const bands = [];
let height = 0;

function addRow(text, className, rowHeight) {
  const label = html(byId("labels"), "div", text, className);
  label.style.height = label.style.lineHeight = `${rowHeight}px`;
  height += rowHeight;
  return height - rowHeight;
}

// A chart is one schedule with its axis and the tops of its lanes.
const charts = [timeline, timeline.remedied].filter(Boolean).map((schedule, i) => {
  const chart = { ...schedule, axis: axes[i], engineTop: new Map(), streamTop: new Map() };
  if (timeline.remedied) addRow(`${i ? "With the remedies" : "As written"}: ${formatTime(schedule.total_us)}`, "title", LANE);
  chart.top = height;
  for (const [title, names, tops] of [["Engines", chart.engines, chart.engineTop], ["Streams", chart.streams, chart.streamTop]]) {
    bands.push(addRow(title, "group", HEADING));
    for (const name of names) tops.set(name, addRow(name, "lane", LANE) + (LANE - BAR) / 2);
  }
  chart.bottom = height;
  return chart;
});
const [written] = charts;

const width = () => view.clientWidth * state.zoom;

function x({ axis }, time) {
  let low = 1, high = axis.length - 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (axis[middle].time < time) low = middle + 1;
    else high = middle;
  }
  const from = axis[low - 1], to = axis[low];
  const share = Math.min(1, Math.max(0, (time - from.time) / (to.time - from.time)));
  return MARGIN + (from.position + share * (to.position - from.position)) * (state.width - 2 * MARGIN);
}

// Drawing. Only what is in view is drawn, so the cost of a frame does not grow with the zoom.

const inView = (left, right) => right >= state.left && left <= state.right;

function drawTicks(layer, chart) {
  let free = 0;
  chart.axis.slice(1).forEach((to, i) => {
    const from = chart.axis[i], left = x(chart, from.time), right = x(chart, to.time);
    if (!inView(left, right) || chart.repeats.some((r) => r.start_us === from.time)) return;
    const perPixel = (to.time - from.time) / (right - left);
    const power = 10 ** Math.floor(Math.log10(perPixel * TICK_SPACING));
    const stride = power * [1, 2, 5, 10].find((n) => n * power >= perPixel * TICK_SPACING);
    const first = from.time + Math.max(0, state.left - left) * perPixel;
    for (let n = Math.ceil(first / stride); n * stride <= to.time && x(chart, n * stride) <= state.right; n++) {
      const at = x(chart, n * stride), text = formatTime(n * stride, 9);
      shape(layer, "line", { class: "tick", x1: at, x2: at, y1: chart.top, y2: chart.bottom });
      if (at < free || at + text.length * CHARACTER > state.width) continue;
      shape(layer, "text", { x: at + 4, y: chart.top + 16 }, text);
      free = at + (text.length + 1) * CHARACTER;
    }
  });
}

// box draws something that can be clicked, and returns its edges if it is in view.
function box(layer, chart, item, className, top, boxHeight, tip, select) {
  const left = x(chart, item.start_us), size = x(chart, item.end_us) - left;
  if (!inView(left, left + size)) return null;
  const drawn = size > 4 ? size - 1 : Math.max(size, 0.75);
  const classes = `${className}${item === state.selected ? " selected" : ""}`;
  const rect = shape(layer, "rect", { class: classes, x: left, y: top, width: drawn, height: boxHeight, rx: size > 8 ? 2 : 0 });
  shape(rect, "title", {}, tip);
  rect.addEventListener("click", () => select(chart, item));
  return { left, size: drawn };
}

function drawStep(layer, chart, step, top) {
  const className = `bar ${step.kind}${step.guessed ? " guessed" : ""}`;
  const edges = box(layer, chart, step, className, top, BAR, `${step.label}, ${formatTime(step.end_us - step.start_us)}`, selectStep);
  if (!edges) return;
  const { left, size } = edges, start = Math.max(left, state.left), room = Math.floor((left + size - start - 8) / CHARACTER);
  if (room >= 4) {
    const text = step.label.length > room ? `${step.label.slice(0, room - 1)}…` : step.label;
    shape(layer, "text", { class: "name", x: start + 5, y: top + 15 }, text);
  }
  if (step.critical) shape(layer, "rect", { class: "path", x: left, y: top + BAR, width: size, height: 2.5 });
  if (step.findings) shape(layer, "path", { class: "flag", d: `M${left} ${top}h${Math.min(8, size)}L${left} ${top + 8}z` });
}

// Arrows join the stream lanes. Those of the host's waits cross every lane, so only a selection shows them.
function drawArrow(layer, chart, from, to, strong) {
  const middle = (step) => (chart.streamTop.get(step.stream) ?? chart.engineTop.get(step.engine)) + BAR / 2;
  const x1 = x(chart, from.end_us), x2 = x(chart, to.kind === "wait" ? to.end_us : to.start_us);
  let y1 = middle(from), y2 = middle(to);
  if (!inView(x1, x2) || (y1 === y2 && x2 - x1 < 12)) return;
  const edge = (Math.sign(y2 - y1) * BAR) / 2;
  y1 += edge;
  y2 -= edge;
  shape(layer, "path", { class: strong ? "arrow strong" : "arrow", d: `M${x1} ${y1}L${x2} ${y2}` });
}

function drawArrows(layer, chart) {
  const all = byId("arrows").checked;
  for (const step of chart.steps) {
    for (const dependency of step.after ?? []) {
      const from = chart.steps[dependency.step], selected = state.selected === step || state.selected === from;
      if (selected || (all && from.stream && step.stream)) drawArrow(layer, chart, from, step, selected);
    }
  }
}

function drawChart(layer, chart) {
  drawTicks(layer, chart);
  for (const idle of chart.idles) {
    box(layer, chart, idle, "gap", chart.engineTop.get(idle.engine) + BAR / 2 - 4, 8, `idle: ${idle.cause}`, selectIdle);
  }
  for (const step of chart.steps) {
    drawStep(layer, chart, step, chart.engineTop.get(step.engine));
    if (step.stream) drawStep(layer, chart, step, chart.streamTop.get(step.stream));
  }
  for (const repeat of chart.repeats) {
    const text = `${repeat.turns} more turns`, edges = box(layer, chart, repeat, "repeat", chart.top + HEADING, chart.bottom - chart.top - HEADING, text, selectRepeat);
    if (edges?.size > text.length * CHARACTER) {
      shape(layer, "text", { x: edges.left + edges.size / 2, y: chart.top + HEADING + 20, "text-anchor": "middle" }, text);
    }
  }
  drawArrows(layer, chart);
}

function draw() {
  state.width = width();
  svg.setAttribute("width", state.width);
  svg.setAttribute("height", height);
  state.left = view.scrollLeft;
  state.right = state.left + view.clientWidth;
  const layer = document.createDocumentFragment();
  const head = shape(layer, "marker", { id: "head", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 5, markerHeight: 5, orient: "auto" });
  shape(head, "path", { d: "M0 0L6 3L0 6z" });
  for (const top of bands) shape(layer, "rect", { class: "band", x: 0, y: top, width: state.width, height: HEADING });
  for (const chart of charts) drawChart(layer, chart);
  svg.replaceChildren(layer);
}

// Selection

function showDetails(chart, item, title, place, lines) {
  const panel = byId("details");
  panel.replaceChildren();
  html(panel, "h2", title);
  html(panel, "p", `${place.file}:${place.line}`, "faint");
  html(panel, "pre", place.source);
  const span = `${formatTime(item.end_us - item.start_us)}, starting at ${formatTime(Math.max(0, item.start_us))}`;
  for (const line of [span, ...lines].filter(Boolean)) message(html(panel, "p", ""), line);
  Object.assign(state, { selected: item, chart });
  if (!inView(x(chart, item.start_us), x(chart, item.end_us))) view.scrollLeft = x(chart, item.start_us) - view.clientWidth / 3;
  draw();
}

function selectStep(chart, step) {
  const cause = step.cause && chart.steps[step.cause.step];
  const title = [step.label, step.bytes && formatBytes(step.bytes), step.stream && `in ${step.stream}`].filter(Boolean).join(", ");
  showDetails(chart, step, title, step.place, [
    step.guessed && "Its length is assumed, not known.",
    cause && `Waited last for ${cause.label} at line ${cause.place.line} (${step.cause.why}).`,
    step.critical && "On the critical path.",
    ...(step.findings ?? []).map((i) => timeline.findings[i]).map((f) => `${f.rule}: ${f.remedy || f.message}.`),
  ]);
  if (chart === written) history.replaceState(null, "", `#step-${chart.steps.indexOf(step)}`);
}

function selectIdle(chart, idle) {
  const next = chart.steps[idle.next];
  showDetails(chart, idle, `${idle.engine} is idle until ${next.label}`, next.place, [`Cause: ${idle.cause}.`]);
}

function selectRepeat(chart, repeat) {
  showDetails(chart, repeat, `${repeat.turns} more turns, like those before`, repeat.place, []);
}

// Controls

function zoomBy(factor, anchor = view.clientWidth / 2) {
  const share = (view.scrollLeft + anchor) / width();
  state.zoom = Math.min(MAX_WIDTH / view.clientWidth, Math.max(1, state.zoom * factor));
  svg.setAttribute("width", width());
  view.scrollLeft = share * width() - anchor;
  draw();
}

byId("zoom-in").addEventListener("click", () => zoomBy(2));
byId("zoom-out").addEventListener("click", () => zoomBy(0.5));
byId("zoom-fit").addEventListener("click", () => zoomBy(0));
byId("arrows").addEventListener("change", draw);
view.addEventListener("scroll", draw);
window.addEventListener("resize", draw);
view.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(event.deltaY < 0 ? 1.25 : 0.8, event.clientX - view.getBoundingClientRect().left);
}, { passive: false });
view.addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  const chart = state.chart ?? written;
  const shown = chart.steps.filter((step) => step.kind !== "call"), next = shown[shown.indexOf(state.selected) + direction];
  if (next) selectStep(chart, next);
});
for (const button of document.querySelectorAll("[data-finding]")) {
  const marked = written.steps.find((step) => step.findings?.includes(Number(button.dataset.finding)));
  if (marked) button.addEventListener("click", () => selectStep(written, marked));
}

byId("arrows").checked = written.steps.length <= MANY_STEPS;
draw();
const linked = written.steps[location.hash.replace("#step-", "")];
if (linked?.place) selectStep(written, linked);
