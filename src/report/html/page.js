// Shows the run. Whatever comes from the contract under test is only ever put in text nodes.
"use strict";

const {
  report,
  extras,
  sources: sourceObject,
  timeline,
  kinds,
  version,
  target,
  out,
} = JSON.parse(document.getElementById("data").textContent);
const sources = new Map(Object.entries(sourceObject));
const SEVERITIES = ["high", "medium", "low", "info"];
const EXCERPT_RADIUS = 5;
const OPEN_AT_FIRST = 3;

// Building blocks.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// "p.faint" is a paragraph of that class. Strings among the children become text.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = fill(document.createElement(tag), {}, children);
  element.classList.add(...classes.filter(Boolean));
  return element;
}

const having = (element, attributes) => fill(element, attributes, []);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const section = (id, ...children) => fill(document.getElementById(id), {}, children);

const sum = (items, part) => items.reduce((total, item) => total + part(item), 0);
const count = (number) => Math.round(number).toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const compact = (number) => number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
const duration = (seconds) => (seconds < 120 ? `${+seconds.toPrecision(2)} s` : `${+(seconds / 60).toFixed(1)} min`);

// Never 0% or 100% unless that is exact.
function percent(part, whole) {
  const share = (100 * part) / whole;
  if (!whole) return "–";
  return share > 0 && share < 1 ? "<1%" : share > 99 && share < 100 ? ">99%" : `${Math.round(share)}%`;
}

function meter(part, whole, noun = "") {
  const bar = el("b");
  bar.style.width = `${whole ? (100 * part) / whole : 0}%`;
  return having(el("span.meter", el("i", bar), el("span", `${percent(part, whole)} ${noun}`)), {
    title: `${count(part)} of ${count(whole)}`,
  });
}

// A heading that starts with "#" is that of a column of numbers.
function table(label, headings, rows) {
  const cell = (tag, column, content) => el(headings[column].startsWith("#") ? `${tag}.number` : tag, content);
  const head = el(
    "tr",
    headings.map((heading, column) => cell("th", column, heading.replace("#", ""))),
  );
  const body = rows.map((row) =>
    el(
      "tr",
      row.map((content, column) => cell("td", column, content)),
    ),
  );
  return having(el("div.table", el("table", el("thead", head), el("tbody", body))), {
    role: "region",
    "aria-label": label,
    tabindex: 0,
  });
}

// Its contents are made when it is first opened, which keeps a large report quick.
function disclosure(selector, summary, makeContents, isOpen = false) {
  const details = el(selector, el("summary", summary));
  const build = () => details.childElementCount === 1 && details.append(makeContents());
  details.addEventListener("toggle", build);
  if (isOpen) build();
  details.open = isOpen;
  return details;
}

function filterFor(label, items) {
  if (items.length < 12) return null;
  const input = having(el("input"), { type: "search", placeholder: label, "aria-label": label });
  input.addEventListener("input", () => {
    for (const item of items)
      item.hidden = !item.firstChild.textContent.toLowerCase().includes(input.value.toLowerCase());
  });
  return input;
}

// Without the clipboard, the text is at least selected.
function copyButton(label, element) {
  const button = having(el("button", label), { type: "button" });
  button.addEventListener("click", () => {
    element.hidden = false;
    getSelection().selectAllChildren(element);
    navigator.clipboard?.writeText(element.textContent).then(
      () => button.replaceChildren("Copied"),
      () => {},
    );
  });
  return button;
}

function command(words, path) {
  const quoted = /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  const code = el(
    "code",
    words.replace("FILE", () => quoted),
  );
  return el("div.command", code, copyButton("Copy", code));
}

const part = (heading, ...contents) => el("div", el("h3", heading), contents);

// Source.

const TOKEN = new RegExp(
  [
    /(\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?: .*|\/.*|$))/,
    /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b(?:0x[\da-fA-F_]+|\d[\d_.]*(?:e\d+)?|true|false)\b)/,
    /\b(abstract|address|assembly|assert|bool|break|bytes\d*|calldata|catch|constant|constructor|continue|contract|delete|do|else|emit|enum|error|event|external|fallback|for|function|if|immutable|import|u?int\d*|interface|internal|is|library|mapping|memory|modifier|new|override|payable|pragma|private|public|pure|receive|require|returns?|revert|storage|string|struct|try|unchecked|using|view|virtual|while)\b/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

function highlighted(text) {
  if (text.length > 500) return text;
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    parts.push(
      text.slice(end, match.index),
      el(match[1] ? "span.comment" : match[2] ? "span.literal" : "span.keyword", match[0]),
    );
    end = match.index + match[0].length;
  }
  return [parts, text.slice(end)];
}

// `marking` gives a line's class, and the sign in its margin.
function listing(path, first, last, marking) {
  const lines = el("div");
  sources
    .get(path)
    .lines.slice(first - 1, last)
    .forEach((text, index) => {
      const [style, sign] = marking(first + index);
      lines.append(el(`div.line.${style}`, el("span", first + index), el("span", sign), el("span", highlighted(text))));
    });
  return having(el("div.source.code", lines), { role: "region", "aria-label": `Source of ${path}`, tabindex: 0 });
}

function coveredListing(path) {
  const { lines, states, decisions } = sources.get(path);
  const branches = new Map();
  for (const [line, taken] of decisions) {
    const [some, all] = branches.get(line) ?? [0, 0];
    branches.set(line, [some + taken, all + 2]);
  }
  return listing(path, 1, lines.length, (line) => {
    const [taken, all] = branches.get(line) ?? [0, 0];
    if (states[line - 1] !== "2") return states[line - 1] === "1" ? ["missed", "✗"] : ["", ""];
    return taken < all ? ["partly", `${taken}/${all}`] : ["ran", "✓"];
  });
}

const excerpt = ({ file, line }, radius) =>
  sources.has(file) &&
  listing(file, Math.max(1, line - radius), line + radius, (at) => (at === line ? ["fault", "▶"] : ["", ""]));

const { files } = report;
const totalOf = (rows, what) => [0, 1].map((index) => sum(rows, (row) => row[what][index]));

// Findings.

const placeOf = (site) =>
  site.file ? `${site.file}:${site.line}` : `${site.contract ?? "unknown code"}, pc ${site.pc}`;

// A step's own line has notes around it: waits in brackets before, and indented replies after.
function stepList(steps) {
  const line = (text) => {
    const [, sender, rest] = text.match(/^([^ (].*?): (.*)$/) ?? [];
    if (!sender) return el("div.faint", text);
    return el("div", el(/^attacker/.test(sender) ? "strong.attacker" : "strong", sender), ": ", rest);
  };
  return el(
    "ol.steps.code",
    steps.map((step) => el("li", step.split("\n").map(line))),
  );
}

function pathPicture(path) {
  const station = (site) => {
    const text = sources.get(site.file)?.lines[site.line - 1];
    return el("li", site.step, el("code", text ? [`${site.line}: `, highlighted(text.trim())] : placeOf(site)));
  };
  return having(
    el(
      "ol.path",
      path.map((site) => having(station(site), { title: placeOf(site) })),
    ),
    {
      "aria-label": "The value's path, from its source to the harm",
    },
  );
}

function findingDetails(finding) {
  const { file, steps, path, changes, balances, cause, model } = finding;
  const { traces, markdown } = extras[report.findings.indexOf(finding)];
  const asMarkdown = having(el("div.trace.code.markdown", markdown), { hidden: "" });
  const traceList = () =>
    el(
      "div",
      traces.map((trace) => having(el("div.trace.code", trace), { tabindex: 0 })),
    );
  const gains = balances.map(({ account, change }) => [el("code", account), el("code", change)]);
  const changed = changes.map((change) =>
    [change.variable, change.before, change.after].map((text) => el("code", text)),
  );
  return el(
    "div",
    el("p.message", finding.message),
    finding.assumes.length > 0 && el("p", el("strong", "This assumes "), `${finding.assumes.join(", and ")}.`),
    el(
      "div.columns",
      steps.length > 0 && part("Sequence", stepList(steps)),
      balances.length > 0 && part("Who gains and loses", table("Gains and losses", ["Account", "Change"], gains)),
    ),
    el(
      "div.columns",
      sources.has(file) && part(cause ? "Where it pays" : "Source", excerpt(finding, EXCERPT_RADIUS)),
      cause && part("Likely cause", el("p.cause", cause.step), excerpt(cause, 3)),
    ),
    changes.length > 0 &&
      part("State that it changes", table("Changed variables", ["Variable", "Before", "After"], changed)),
    traces.length > 0 && disclosure("details.traces", "Call trace", traceList),
    path.length > 0 && part("How it happens", pathPicture(path)),
    part(
      "What to do",
      el("p", kinds[finding.kind].remedy),
      command("assay replay FILE", `${out}/${finding.replay}`),
      finding.test && command("cp FILE test/ && forge test", `${out}/${finding.test}`),
      el("p", copyButton("Copy as Markdown", asMarkdown)),
      asMarkdown,
    ),
    el(
      "p.faint",
      `Found after ${duration(finding.seconds)}. `,
      model &&
        `The model's ${model.method} ${model.mutated ? "proposed a sequence that led to this" : "proposed this"}. `,
      `Fingerprint ${finding.fingerprint}.`,
    ),
  );
}

function findingCard(finding, isOpen) {
  const summary = [
    el("span.badge", finding.severity),
    el("strong", kinds[finding.kind].title),
    el("code", `${finding.contract}.${finding.function}`),
    el("code.place", placeOf(finding)),
  ];
  return disclosure(`details.card.finding.${finding.severity}`, summary, () => findingDetails(finding), isOpen);
}

const serious = report.findings.filter((finding) => finding.severity !== "info" && !finding.accepted);

function showFindings() {
  const group = (heading, findings) =>
    findings.length > 0 && [el("h3", heading), findings.map((one) => findingCard(one, false))];
  const optimum = ({ contract, function: name, value, steps }) =>
    el(
      "div.card.padded",
      el("p", el("code", `${contract}.${name}`), ` reached ${value}`),
      steps.length > 0 && stepList(steps),
    );
  const cards = serious.map((finding, index) => findingCard(finding, index < OPEN_AT_FIRST));
  section(
    "findings",
    !serious.length && el("p.faint", "None above info. That is no proof: see below for what was not reached."),
    filterFor("Filter findings", cards),
    cards,
    group(
      "Accepted in the baseline",
      report.findings.filter((finding) => finding.accepted),
    ),
    group(
      "Patterns that are often intended",
      report.findings.filter((finding) => finding.severity === "info" && !finding.accepted),
    ),
    report.optima.length > 0 && [el("h3", "Greatest values"), report.optima.map(optimum)],
  );
}

// Properties.

function showProperties() {
  if (!report.properties.length) return;
  const order = ["failed", "untested", "passed"];
  const messages = new Map(report.findings.map(({ fingerprint, message }) => [fingerprint, message]));
  const rows = report.properties
    .toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state))
    .map(({ contract, signature, state, why, fingerprint }) => [
      el("code", `${contract}.${signature}`),
      el(`span.badge.${state}`, state),
      why ?? messages.get(fingerprint),
    ]);
  const properties = table("Properties", ["Property", report.cut_short ? "So far" : "Result", "Why"], rows);
  section(
    "properties",
    el("h2", "Properties"),
    filterFor("Filter properties", [...properties.querySelectorAll("tbody tr")]),
    el("div.card", properties),
  );
}

// What was not reached.

function obstacleDetails(obstacle, operandsLabel) {
  const { caller, condition, operands, steps, property, trace } = obstacle;
  const fact = (name, value) => value && el("p", el("strong", `${name}: `), el("code", value));
  return [
    excerpt(obstacle, 2),
    fact("From", caller && placeOf(caller)),
    fact("Condition", condition),
    fact(operandsLabel, operands),
    steps.length > 0 && part("Nearest sequence", stepList(steps)),
    fact("And then the property", property),
    trace && having(el("div.trace.code", trace), { tabindex: 0 }),
  ];
}

function stuckCard(row) {
  const shown = row.reasons.find(({ obstacle }) => obstacle?.trace);
  const reason = ({ reason: text, share, obstacle }) => [
    percent(share, 1),
    el("code", text),
    obstacle && el("code", placeOf(obstacle)),
  ];
  const summary = [
    el(`span.badge.${row.succeeds === "never" ? "high" : "medium"}`, row.succeeds),
    el("code", `${row.contract}.${row.function}`),
    el("code.place", (shown ?? row.reasons[0])?.reason),
  ];
  return disclosure("details.card.obstacle", summary, () =>
    el(
      "div",
      el("p", `It succeeded in ${count(row.successes)} of ${plural(row.calls, "call")}.`),
      table("Reasons", ["#Share", "Reason", "Where"], row.reasons.map(reason)),
      shown && obstacleDetails(shown.obstacle, "Operands"),
    ),
  );
}

function showBlocked() {
  const size = ({ lines, instructions }) => (lines ? plural(lines, "line") : plural(instructions, "instruction"));
  const stuck = report.functions
    .filter((row) => row.declared && row.succeeds)
    .toSorted((a, b) => a.successes - b.successes);
  const places = report.blocked.filter(({ by }) => by !== "uncalled");
  const uncalled = report.blocked.filter(({ by }) => by === "uncalled");
  const placeCard = (code) =>
    disclosure(
      "details.card.obstacle",
      [el("strong", size(code)), el("code", code.condition ?? code.in), el("code.place", placeOf(code))],
      () =>
        el(
          "div",
          el(
            "p",
            code.by === "failure" ? `A check in ${code.in} always fails.` : `${code.in} always goes one way here.`,
          ),
          obstacleDetails(code, "Closest"),
        ),
    );
  const uncalledRows = uncalled.map((code) => [el("code", code.in), size(code), el("code", placeOf(code))]);
  section(
    "blocked",
    !stuck.length && !report.blocked.length && el("p.faint", "Nothing is known to stand in the search's way."),
    stuck.length > 0 && part("Functions that seldom or never succeed", stuck.map(stuckCard)),
    places.length > 0 && part("Code that was not reached, by what it hides", places.map(placeCard)),
    uncalled.length > 0 &&
      part(
        "Functions that nothing called",
        el("div.card", table("Never called", ["Function", "#Hides", "Where"], uncalledRows)),
      ),
  );
}

// Overview.

function showOverview() {
  const tally = SEVERITIES.map((severity) => [
    serious.filter((finding) => finding.severity === severity).length,
    severity,
  ]);
  const verdict = serious.length
    ? `${plural(serious.length, "finding")}: ${tally
        .filter(([number]) => number)
        .map((pair) => pair.join(" "))
        .join(", ")}.`
    : report.errors.length
      ? `No findings, but the run ${report.cut_short ? "was cut short" : "is incomplete"}.`
      : "No new findings above info.";
  const tile = (name, value) => el("div.card", el("dt", name), el("dd", value));
  const [rows, first] = files.length ? [files, "lines"] : [report.coverage, "instructions"];
  const { showing, gone } = report.saved;
  section(
    "overview",
    el("h1", target),
    el(serious.length || report.errors.length ? "p.verdict" : "p.verdict.good", verdict),
    showing + gone > 0 && el("p.faint", `Saved findings, replayed first: ${showing} still showing, ${gone} gone.`),
    report.errors.map((error) => el("div.card.padded.error.code", error)),
    report.left_out.length > 0 &&
      el(
        "details",
        el("summary.faint", `Left out: ${report.left_out.length}`),
        el(
          "ul",
          report.left_out.map(({ what, why }) => el("li", `${what}: ${why}`)),
        ),
      ),
    el(
      "dl.tiles",
      tile("Calls", compact(report.calls)),
      tile("Fuzzing time", duration(report.seconds)),
      tile(`${first === "lines" ? "Lines" : "Instructions"} covered`, percent(...totalOf(rows, first))),
      tile("Branches covered", percent(...totalOf(rows, "branches"))),
    ),
  );
}

// Coverage.

// Time is on a logarithmic scale, since most coverage comes early.
function chart(width) {
  const moments = timeline;
  const [height, left, right, top, bottom] = [190, 46, 22, 12, 26];
  const start = Math.min(0.01, report.seconds / 10);
  const most = Math.max(1, moments.at(-1).branches);
  const x = (seconds) =>
    left + ((width - left - right) * Math.log(Math.max(seconds, start) / start)) / Math.log(report.seconds / start);
  const y = (branches) => height - bottom - ((height - top - bottom) * branches) / most;
  const curve = `M${left} ${y(0)}${moments.map((moment) => `L${x(moment.seconds)} ${y(moment.branches)}`).join("")}`;
  const times = [0.001, 0.01, 0.1, 1, 10, 60, 600, 6000, 60000].filter(
    (time) => time >= start && x(time) < width - right - 50,
  );
  const mark = (finding) => {
    const moment = moments.find(({ seconds }) => seconds >= finding.seconds) ?? moments.at(-1);
    const title = svg("title", {}, `${finding.kind} in ${finding.function}, after ${duration(finding.seconds)}`);
    return svg("circle", { class: finding.severity, cx: x(moment.seconds), cy: y(moment.branches), r: 6 }, title);
  };
  return svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${most} branches were covered in ${duration(report.seconds)}`,
    },
    [...new Set([0, Math.round(most / 2), most])].map((level) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(level), y2: y(level) }),
      svg("text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, count(level)),
    ]),
    [...times, report.seconds].map((time) =>
      svg("text", { x: x(time), y: height - 6, "text-anchor": "middle" }, duration(time)),
    ),
    svg("path", { class: "area", d: `${curve}V${y(0)}Z` }),
    svg("path", { class: "curve", d: curve }),
    serious.map(mark),
  );
}

function showCoverage() {
  const picture = el("div");
  new ResizeObserver(([{ contentRect }]) => picture.replaceChildren(chart(contentRect.width))).observe(picture);
  const fileRow = ({ file: path, lines, branches }) =>
    disclosure("details.file", [el("code", path), meter(...lines, "of lines"), meter(...branches, "of branches")], () =>
      coveredListing(path),
    );
  const rows = files.map(fileRow);
  const contracts = report.coverage.map((row) => [
    el("code", row.contract),
    meter(...row.instructions),
    meter(...row.branches),
  ]);
  section(
    "coverage",
    report.calls > 0 &&
      el("div.card.padded", el("p.faint", "Branches of the bytecode covered over time. A dot is a finding."), picture),
    rows.length > 0 && [
      el("h3", "Source"),
      el(
        "p.legend",
        el("span.ran", "✓ ran"),
        " ",
        el("span.partly", "1/2 some branches"),
        " ",
        el("span.missed", "✗ never ran"),
      ),
      filterFor("Filter files", rows),
      el("div.card", rows),
    ],
    el("h3", "Bytecode, with the compiler's own checks"),
    el("div.card", table("Coverage of bytecode", ["Contract", "Instructions", "Branches"], contracts)),
  );
}

// Functions and the search.

function showFunctions() {
  const success = (row) => (row.calls ? row.successes / row.calls : 0);
  const reason = ({ reason: text, share }) => el("div", el("span.faint", `${percent(share, 1)} `), el("code", text));
  const rows = report.functions
    .filter((row) => row.declared)
    .sort((a, b) => success(a) - success(b))
    .map((row) => [
      el("code", `${row.contract}.${row.signature}`),
      count(row.calls),
      row.succeeds === "never" ? el("span.badge.high", "never") : meter(row.successes, row.calls),
      el("div.reasons", row.reasons.slice(0, 3).map(reason)),
    ]);
  const functions = table("Functions", ["Function", "#Calls", "Succeeded", "Commonest reasons for failing"], rows);
  section(
    "functions",
    el(
      "p.faint",
      "The least successful come first. The code behind a function that never succeeds has not been tested.",
    ),
    filterFor("Filter functions", [...functions.querySelectorAll("tbody tr")]),
    el("div.card", functions),
  );
}

function modelTable({ name, methods }) {
  const rows = Object.entries(methods).map(([method, spent]) => [
    method,
    ...[spent.requests, spent.prompt_tokens + spent.answer_tokens, spent.proposals, spent.valid, spent.findings].map(
      count,
    ),
  ]);
  return [
    el("h3", "The language model"),
    el("p", el("code", name)),
    el("div.card", table("The model", ["Method", "#Requests", "#Tokens", "#Proposals", "#Valid", "#Findings"], rows)),
  ];
}

function showSearch() {
  const { stages } = report.search;
  const seconds = sum(stages, (stage) => stage.seconds);
  const rows = stages
    .filter((stage) => stage.calls || stage.seconds)
    .map((stage) => [
      stage.stage,
      meter(stage.seconds, seconds),
      ...[stage.calls, stage.branches, stage.findings].map(count),
    ]);
  section(
    "search",
    el("div.card", table("Stages of the search", ["Component", "Time", "#Calls", "#New branches", "#Findings"], rows)),
    report.model ? modelTable(report.model) : el("p.faint", "No language model took part."),
  );
}

const root = document.documentElement;
root.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
document.getElementById("theme").addEventListener("click", () => root.classList.toggle("dark"));
document.title = `assay: ${target}`;
document.querySelector("footer").append(`assay ${version}, seed ${report.seed}`);
showOverview();
showProperties();
showFindings();
showBlocked();
showCoverage();
showFunctions();
showSearch();
