"use strict";

// A "place" is a flat index into the design's dimensions. Every column has one value per place.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const decode = (encoded, Type) => new Map(Object.entries(encoded).map(([name, text]) => {
  const raw = atob(text), bytes = new Uint8Array(raw.length);
  for (let i = 0; i < raw.length; i++) bytes[i] = raw.charCodeAt(i);
  return [name, new Type(bytes.buffer)];
}));
const columns = decode(data.columns, Float32Array);
const parameters = decode(data.parameters, Float64Array);
const axisNamed = (name) => data.axes.find((axis) => axis.name === name);
const MISSING = data.regimes.length - 1;

const slid = Object.fromEntries(Object.entries(data.dims).map(([dim, size]) => [dim, (size - 1) >> 1]));
const placeAt = (index) => Object.entries(data.dims).reduce((place, [dim, size]) => place * size + index[dim], 0);
let kept = placeAt(slid);

// Plotly reads some HTML in its labels, so text is escaped on its way there.
const plain = (text) => String(text).replace(/[&<>]/g, (c) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[c]);
const number = (value, digits = 4) => (Number.isNaN(value) ? "–" : String(Number(value.toPrecision(digits))));
const percent = (value) => (Number.isNaN(value) ? "–" : `${Number((100 * value).toFixed(1))}%`);
const value = (name, place) => columns.get(name)?.[place] ?? NaN;
const textAt = (axis, index) => (axis.ticks ? axis.ticks[index] : number(axis.values[index]));
const nameOf = (axis) => (axis.label && axis.label !== axis.name ? `${axis.name}, ${axis.label}` : axis.name);

function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[children].flat());
  return made;
}
const row = (cells, tag = "td") => element("tr", cells.map((cell) => element(tag, cell)));
function named(regime) {
  const swatch = element("span", [], { className: "swatch" });
  swatch.style.background = regime.colour;
  return [swatch, regime.name];
}

// What the plot can be coloured by: the regime, a measure, or a column about the regimes.
function offerChoices() {
  const group = (label, options) => element("optgroup", options.map(([name, text]) => new Option(text, name)), { label });
  const measures = Object.keys(data.measures);
  const groups = [group("Measures", measures.map((name) => [name, name]))];
  if (data.hasRules) groups.unshift(group("Regimes", [["regime", "regime"], ["confidence", "confidence in the regime"]]));
  for (const [prefix, label] of [["probability", "Probability of"], ["agent_share", "Single agents in"], ["margin", "Margin to"]]) {
    const options = data.regimes.map(({ name }) => [`${prefix}_${name}`, `${label.toLowerCase()} ${name}`]);
    groups.push(group(label, options.filter(([name]) => columns.has(name))));
  }
  groups.push(group("Standard errors", measures.map((name) => [`${name}_se`, `standard error of ${name}`])));
  byId("measure").append(...groups.filter((made) => made.children.length));
  for (const id of ["x", "y"]) byId(id).append(...data.axes.map((axis) => new Option(nameOf(axis), axis.name)));
  byId("y").append(new Option("(none)", ""));
  byId("x").value = data.x;
  byId("y").value = data.y ?? "";
}

function offerSliders(x, y) {
  const free = data.axes.filter((axis) => axis.dim !== "sample" && axis !== x && axis !== y && axis.values.length > 1);
  byId("sliders").replaceChildren(...free.map((axis) => {
    const shown = element("output", textAt(axis, slid[axis.dim]));
    const slider = element("input", [], { type: "range", min: 0, max: axis.values.length - 1, name: axis.name });
    slider.value = slid[axis.dim];
    slider.oninput = () => {
      slid[axis.dim] = Number(slider.value);
      shown.value = textAt(axis, slid[axis.dim]);
      keep(placeAt({ ...indexOf(kept), [axis.dim]: slid[axis.dim] }));
      draw();
    };
    return element("label", [nameOf(axis), slider, shown]);
  }));
}

function indexOf(place) {
  const index = {};
  for (const [dim, size] of Object.entries(data.dims).reverse()) {
    index[dim] = place % size;
    place = Math.floor(place / size);
  }
  return index;
}

// The places on show, with where each goes. A list is drawn evenly, and a range to scale.
function shownPoints(x, y) {
  const dims = new Set([y?.dim, x.dim, "sample" in data.dims ? "sample" : undefined].filter(Boolean));
  let indices = [slid];
  for (const dim of dims) {
    indices = indices.flatMap((index) => Array.from({ length: data.dims[dim] }, (_, i) => ({ ...index, [dim]: i })));
  }
  const at = (axis, index) => (axis ? along(axis, index[axis.dim]) : 0);
  return indices.map((index) => ({ place: placeAt(index), x: at(x, index), y: at(y, index) }));
}
const scaled = (axis, v) => (axis.log ? Math.log10(v) : v);
const along = (axis, index) => (axis.ticks ? index : scaled(axis, axis.values[index]));

function layoutOf(axis) {
  const every = Math.ceil(axis.values.length / 20);
  const listed = axis.values.map((_, i) => i).filter((i) => i % every === 0);
  return {
    title: { text: plain(nameOf(axis)), standoff: 12 }, automargin: true, zeroline: false, showgrid: false, ticks: "outside",
    tickvals: axis.ticks ? listed : axis.round.map((v) => scaled(axis, v)),
    ticktext: axis.ticks ? listed.map((i) => plain(axis.ticks[i])) : axis.round.map((v) => number(v)),
  };
}

// One scale serves every position of the sliders, so that they can be compared.
function colouring(shown) {
  if (shown === "regime") {
    const count = data.regimes.length;
    const scale = data.regimes.flatMap(({ colour }, i) => [[i / count, colour], [(i + 1) / count, colour]]);
    return { colorscale: scale, cmin: -0.5, cmax: count - 0.5, showscale: false };
  }
  const finite = columns.get(shown).filter(Number.isFinite);
  const [cmin, cmax] = [Math.min, Math.max].map((pick) => finite.reduce((a, b) => pick(a, b), finite[0] ?? 0));
  return { colorscale: "Viridis", cmin, cmax, colorbar: { thickness: 14, outlinewidth: 0 } };
}

function hoverText(place, shown) {
  const lines = [...parameters].map(([name, values]) => `${name} = ${number(values[place])}`);
  if (data.hasRules || value("regime", place) === MISSING) lines.push(regimeText(place));
  const error = columns.has(`${shown}_se`) ? ` ± ${number(value(`${shown}_se`, place), 2)}` : "";
  if (shown !== "regime") lines.push(`${shown}: ${number(value(shown, place))}${error}`);
  if (!value("simulated", place)) lines.unshift("Not simulated. The nearest cell:");
  return lines.map(plain).join("<br>");
}

function regimeText(place) {
  const confidence = value("confidence", place);
  const { name } = data.regimes[value("regime", place)];
  return Number.isNaN(confidence) ? name : `${name} (${percent(confidence)} of resamples)`;
}

function mainTrace(points, shown, x, y) {
  const finite = (v) => (Number.isFinite(v) ? v : null);
  const common = {
    x: points.map((p) => p.x), y: points.map((p) => p.y), customdata: points.map((p) => p.place),
    text: points.map((p) => hoverText(p.place, shown)), hoverinfo: "text",
  };
  const values = points.map((p) => finite(value(shown, p.place)));
  const scattered = "sample" in data.dims;
  if (!y && shown !== "regime") {
    const array = points.map((p) => finite(2 * value(`${shown}_se`, p.place)));
    const mode = scattered || x.dim === "case" ? "markers" : "lines+markers";
    return { ...common, y: values, mode, marker: { color: "#0072B2" }, error_y: { array, thickness: 1, width: 0 } };
  }
  if (scattered) return { ...common, mode: "markers", marker: { color: values, coloraxis: "coloraxis", size: 9 } };
  return { ...common, type: "heatmap", z: values, coloraxis: "coloraxis" };
}

const MARKS = [
  ["○ doubtful", { symbol: "circle", color: "white" }, (p) => value("confidence", p) < data.doubtfulBelow - 1e-6],
  ["× the run's halves differ", { symbol: "x-thin" }, (p) => value("unsettled", p)],
  ["╱ missing", { symbol: "line-ne" }, (p) => value("regime", p) === MISSING],
];

function draw() {
  const shown = byId("measure").value, x = axisNamed(byId("x").value), y = axisNamed(byId("y").value);
  const points = shownPoints(x, y), isCurve = !y && shown !== "regime";
  const size = Math.max(2, Math.min(7, 170 / Math.sqrt(points.length)));
  const marks = (isCurve ? [] : MARKS).map(([label, look, applies]) => {
    const marked = points.filter((p) => value("simulated", p.place) && applies(p.place));
    const marker = { ...look, size, line: { color: "#222", width: size / 9 } };
    return { name: label, x: marked.map((p) => p.x), y: marked.map((p) => p.y), mode: "markers", marker, hoverinfo: "skip" };
  }).filter((trace) => trace.x.length);
  const valueAxis = { title: { text: plain(shown) }, automargin: true, visible: isCurve };
  const layout = {
    xaxis: layoutOf(x), yaxis: y ? layoutOf(y) : valueAxis, coloraxis: colouring(shown), showlegend: false,
    margin: { t: 32, r: 10, b: 45, l: 55 }, hovermode: "closest", font: { family: "system-ui, sans-serif" },
  };
  const main = mainTrace(points, shown, x, y);
  if (main.type === "heatmap") fitCells(layout, points, y);
  const about = data.measures[shown];
  byId("about").textContent = about ? [about.about, about.unit && `(${about.unit})`].join(" ") : "";
  byId("marks").textContent = marks.map((trace) => trace.name).join("\u2003");
  const options = { displaylogo: false, responsive: true, modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]] };
  return Plotly.react("plot", [main, ...marks], layout, { ...options, toImageButtonOptions: { format: "svg" } });
}

// Markers would pad the plot beyond its cells.
function fitCells(layout, points, y) {
  for (const key of y ? ["x", "y"] : ["x"]) {
    const at = [...new Set(points.map((p) => p[key]))].sort((a, b) => a - b);
    const half = at.length > 1 ? (at.at(-1) - at[0]) / (at.length - 1) / 2 : 0.5;
    layout[`${key}axis`].range = [at[0] - half, at.at(-1) + half];
  }
}

function describe(place) {
  const rows = [row(["Parameter", "", "Value"], "th")];
  for (const [name, values] of parameters) rows.push(row([name, "", number(values[place], 6)]));
  if (data.hasRules) {
    rows.push(row(["Regime", "Probability", "Agents"], "th"));
    for (const regime of data.regimes) {
      const shares = ["probability", "agent_share"].map((prefix) => value(`${prefix}_${regime.name}`, place));
      if (shares.some((share) => share > 0)) rows.push(row([named(regime), ...shares.map(percent)]));
    }
  }
  rows.push(row(["Measure", "Mean", "Standard error"], "th"));
  for (const name of Object.keys(data.measures)) {
    rows.push(row([name, number(value(name, place)), number(value(`${name}_se`, place), 2)]));
  }
  const label = axisNamed("case")?.ticks[indexOf(place).case];
  const parts = [`Cell ${value("cell", place)}`, label, data.hasRules && regimeText(place)];
  byId("cell-heading").textContent = parts.filter(Boolean).join(" · ");
  byId("cell").replaceChildren(...rows);
}

// A path in the sweep's folder, quoted for a shell. A page on a server can only give a relative one.
function inFolder(name) {
  const address = data.folder + name;
  const found = location.protocol === "file:" ? new URL(address, location).pathname : address;
  const path = decodeURIComponent(found).replace(/^\/(?=[a-z]:)/i, "").replace(/(?<=.)\/$/, "");
  return /^[\w./:-]+$/.test(path) ? path : `'${path.replaceAll("'", `'"'"'`)}'`;
}

function keep(place) {
  kept = place;
  const settings = [...parameters].map(([name, values]) => `--set ${name}=${values[place]}`);
  const out = inFolder(`runs/cell-${value("cell", place)}`);
  byId("command").textContent = ["aif-jax run", inFolder(""), ...settings, "--out", out].join(" ");
  byId("copy").textContent = "Copy command";
  describe(place);
}

let axes = { x: data.x, y: data.y ?? "" };
function chooseAxes(changed, other) {
  if (byId(changed).value === byId(other).value) {
    const spare = data.axes.find((axis) => axis.name !== byId(changed).value)?.name;
    const swapped = axes[changed] || spare;
    byId(swapped ? other : changed).value = swapped ?? "";
  }
  axes = { x: byId("x").value, y: byId("y").value };
  offerSliders(axisNamed(axes.x), axisNamed(axes.y));
  return draw();
}

function listRegimes() {
  const rows = data.regimes.filter(({ rule, share }) => rule || share).map((regime) =>
    row([named(regime), percent(regime.share), regime.interval.map(percent).join(" to "), element("code", regime.rule)]));
  byId("regimes").append(row(["Regime", "Share", "95% interval", "First rule met"], "th"), ...rows);
}

byId("detail").textContent = data.detail;
byId("footer").textContent = data.footer;
byId("notes").append(...data.notes.map((note) => element("li", note)));
offerChoices();
if (data.hasRules) listRegimes();
keep(kept);
byId("measure").onchange = draw;
byId("x").onchange = () => chooseAxes("x", "y");
byId("y").onchange = () => chooseAxes("y", "x");
byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("command"));
  await navigator.clipboard.writeText(byId("command").textContent);
  byId("copy").textContent = "Copied";
};
chooseAxes("x", "y").then((plot) => {
  plot.on("plotly_hover", ({ points }) => describe(points[0].customdata));
  plot.on("plotly_unhover", () => describe(kept));
  plot.on("plotly_click", ({ points }) => keep(points[0].customdata));
  document.body.dataset.ready = "true";
});
