// Zoom, search and keys for what flame.c draws. Names reach the page only as text, never as markup.
"use strict";

const svg = document.documentElement;
const [group, labels, header] = ["frames", "labels", "header"].map(id => svg.getElementById(id));
const layout = Object.fromEntries(Object.entries(group.dataset).map(([key, value]) => [key, +value]));
const drawnWidth = +svg.getAttribute("width");
const height = +svg.getAttribute("height");
const HELP = "click zooms · arrows move · Enter zooms · Backspace goes back · / searches · " +
	"n finds the next · Esc resets";

// In document order, so the calls below a frame are those after it, up to its `end`.
const frames = [];
const roots = [];
const frameOf = new Map();
let width = drawnWidth;
let zoomed = null;
let selected = null;

function readFrames() {
	const rootY = +group.firstElementChild.getAttribute("y");
	const path = [];
	for (let rect = group.firstElementChild; rect; rect = rect.nextElementSibling) {
		const y = +rect.getAttribute("y");
		const depth = Math.abs(y - rootY) / layout.row;
		const [name, ...details] = rect.textContent.split("\n");
		const parent = path[depth - 1];
		const siblings = parent ? parent.children : roots;
		const before = siblings[siblings.length - 1];
		const frame = {
			rect, y, name, details, parent, index: frames.length, children: [],
			weight: +rect.getAttribute("data-w"),
			start: before ? before.start + before.weight : parent ? parent.start : 0,
			root: parent ? parent.root : roots.length,
			inlined: rect.classList.contains("i"),
			shown: true,
		};
		while (path.length > depth)
			path.pop().end = frames.length;
		path.push(frame);
		siblings.push(frame);
		frames.push(frame);
		frameOf.set(rect, frame);
	}
	for (const frame of path)
		frame.end = frames.length;
}

function set(element, attributes) {
	for (const name in attributes)
		element.setAttribute(name, attributes[name]);
	return element;
}

function add(parent, tag, attributes, text = "") {
	const element = set(document.createElementNS(svg.namespaceURI, tag), attributes);
	element.textContent = text;
	return parent.appendChild(element);
}

// Cuts as svg_add_fitted does.
function fitted(text, pixels) {
	const room = pixels / layout.character;
	let cells = 0;
	let kept = "";
	for (const character of text) {
		cells += character.codePointAt(0) < 0x2e80 ? 1 : 2;
		if (cells > room)
			return kept + "…";
		if (cells <= room - 1)
			kept += character;
	}
	return text;
}

// The same rule as label_of.
function labelOf(name, pixels) {
	let label = name;
	let nesting = 0;
	if (pixels < 3 * layout.character)
		return "";
	for (const {0: token, index} of name.matchAll(/[<([]|[>)\]]|::(?=[A-Za-z])/g)) {
		if (token !== "::")
			nesting = Math.max(0, nesting + ("<([".includes(token) ? 1 : -1));
		else if (!nesting && fitted(label, pixels) !== label)
			label = name.slice(index + 2);
	}
	return fitted(label, pixels);
}

const holds = (outer, inner) => outer.index <= inner.index && inner.index < outer.end;
const inView = frame => !zoomed || holds(zoomed, frame);

function place(frame, x, pixels) {
	const label = labelOf(frame.name, pixels - 2 * layout.labelLeft);
	set(frame.rect, {x, width: pixels > 3 ? pixels - 1 : pixels});
	if (label)
		add(labels, "text", {
			x: x + layout.labelLeft, y: frame.y + layout.labelBase,
			class: frame.inlined ? "i" : "",
		}, label);
}

function draw() {
	const tops = zoomed ? [zoomed] : roots;
	const room = width - 2 * layout.margin;
	const scale = (room - (tops.length - 1) * layout.gap) /
		tops.reduce((sum, top) => sum + top.weight, 0);
	labels.textContent = "";
	for (const frame of frames) {
		const caller = !inView(frame) && holds(frame, zoomed);
		const shown = caller || inView(frame);
		if (shown !== frame.shown)
			frame.rect.style.display = shown ? "" : "none";
		frame.shown = shown;
		frame.rect.classList.toggle("caller", caller);
		if (caller)
			place(frame, layout.margin, room);
		else if (shown)
			place(frame, layout.margin + (frame.start - tops[0].start) * scale +
				(frame.root - tops[0].root) * layout.gap, frame.weight * scale);
	}
}

function describe(frame) {
	const room = width - 2 * layout.margin;
	nameLine.textContent = frame ? fitted(frame.name, room) : "";
	detailLine.textContent = fitted(frame ? frame.details.join(" · ") : HELP, room);
}

function reveal(frame) {
	const top = frame.y - layout.header;
	const bottom = frame.y + layout.row + layout.footer - innerHeight;
	scrollTo(scrollX, Math.min(top, Math.max(bottom, scrollY)));
}

function select(frame) {
	selected = frame;
	cursor.style.display = frame ? "" : "none";
	for (const name of frame ? ["x", "y", "width", "height"] : [])
		cursor.setAttribute(name, frame.rect.getAttribute(name));
	describe(frame);
}

// The weight at or below `top` that has a match in its stack, which counts nested matches once.
function matchedWeight(top) {
	let weight = 0;
	for (let i = top.index; i < top.end; i = frames[i].matches ? frames[i].end : i + 1)
		weight += frames[i].matches ? frames[i].weight : 0;
	return weight;
}

function showState() {
	const share = frame => (100 * matchedWeight(frame) / frame.weight).toFixed(2) + "%";
	let text = "";
	if (input.value && frames.some(frame => frame.matches))
		text = `matched ${layout.pruned ? "≥ " : ""}${share(roots[0])}` +
			(zoomed ? `, ${share(zoomed)} of this view` : "");
	else if (input.value)
		text = "no match";
	matched.textContent = text;
	matchedBackdrop.setAttribute("x", layout.controls - (text && text.length + 2) * layout.character);
	resetButton.style.display = zoomed || input.value ? "" : "none";
}

function zoom(frame) {
	zoomed = frame && (frame.parent || roots.length > 1) ? frame : null;
	draw();
	select(selected && selected.shown ? selected : null);
	showState();
}

// Names are full of brackets, so the text counts both as it is and as a regular expression.
function search(text) {
	const anyCase = text === text.toLowerCase();
	let pattern = null;
	try {
		pattern = new RegExp(text, anyCase ? "i" : "");
	} catch {
		// It is only text, then.
	}
	for (const frame of frames) {
		const name = anyCase ? frame.name.toLowerCase() : frame.name;
		frame.matches = Boolean(text && frame.parent &&
			(name.includes(text) || pattern?.test(frame.name)));
		frame.rect.classList.toggle("match", frame.matches);
	}
	showState();
}

function reset() {
	input.value = "";
	input.blur();
	selected = null;
	search("");
	zoom(null);
}

function moveTo(frame) {
	if (frame) {
		select(frame);
		reveal(frame);
	}
}

function neighbour(direction) {
	const row = frames.filter(frame => frame.shown && frame.y === selected.y);
	return row[row.indexOf(selected) + direction];
}

// Goes round the matches, from the widest.
function nextMatch(direction) {
	const all = frames.filter(frame => frame.shown && frame.matches);
	const at = all.sort((a, b) => b.weight - a.weight).indexOf(selected);
	moveTo(all[at < 0 ? 0 : (at + direction + all.length) % all.length]);
}

// The first press of an arrow only shows where the cursor is.
const arrow = find => () => moveTo(selected ? find() : zoomed || roots[0]);
const toCallee = arrow(() => selected.children.find(frame => frame.shown));
const toCaller = arrow(() => selected.parent);
const sideways = direction => arrow(() => neighbour(direction));

readFrames();

const icicle = roots[0].y === layout.header;
const keys = new Map(Object.entries({
	ArrowUp: icicle ? toCaller : toCallee,
	ArrowDown: icicle ? toCallee : toCaller,
	ArrowLeft: sideways(-1),
	ArrowRight: sideways(1),
	Enter: () => selected && zoom(selected),
	Backspace: () => zoom(zoomed?.parent),
	Escape: reset,
	"/": () => { input.focus(); input.select(); },
	n: () => nextMatch(1),
	N: () => nextMatch(-1),
}));

const backdrop = {width: "100%", fill: "#fcfcfa"};
const cursor = svg.insertBefore(add(svg, "rect", {id: "cursor"}), header);
header.prepend(add(header, "rect", {...backdrop, height: layout.header - 1}));
const controls = add(header, "g", {});
const resetButton = add(controls, "text", {id: "reset", class: "button", y: 24}, "Reset");
const searchBox = add(controls, "foreignObject", {x: 48, y: 6, width: layout.controls - 48, height: 28});
const input = searchBox.appendChild(set(document.createElementNS("http://www.w3.org/1999/xhtml", "input"), {
	id: "search", placeholder: "Search (/)", "aria-label": "Search", spellcheck: false,
	style: "box-sizing:border-box;width:calc(100% - 4px);height:24px;margin:2px;font:12px monospace",
}));
const footer = add(svg, "g", {"aria-live": "polite"});
add(footer, "rect", {...backdrop, height: layout.footer});
const nameLine = add(footer, "text", {id: "name", x: layout.margin, y: 18});
const detailLine = add(footer, "text", {id: "details", class: "dim", x: layout.margin, y: 35});
const matchedBackdrop = add(controls, "rect", {...backdrop, y: 32, height: 15});
const matched = add(controls, "text", {
	id: "matched", x: layout.controls, y: 43, "text-anchor": "end",
	style: "font-weight:bold;fill:#8a2bb0",
});

// A deep graph scrolls between its header and its footer.
function pin() {
	const bottom = Math.min(height, scrollY + innerHeight);
	header.setAttribute("transform", `translate(0 ${Math.max(0, scrollY)})`);
	footer.setAttribute("transform", `translate(0 ${bottom - layout.footer})`);
}

function fit() {
	const scrollBar = height > innerHeight ? 16 : 0;
	const wanted = layout.stretches ? Math.max(drawnWidth, innerWidth - scrollBar) : drawnWidth;
	if (wanted !== width) {
		width = wanted;
		set(svg, {width, viewBox: `0 0 ${width} ${height}`});
		draw();
	}
	controls.setAttribute("transform", `translate(${width - layout.margin - layout.controls} 0)`);
	select(selected);
	pin();
}

group.addEventListener("click", event => {
	selected = frameOf.get(event.target);
	zoom(selected);
});
group.addEventListener("mouseover", event => describe(frameOf.get(event.target)));
group.addEventListener("mouseout", () => describe(selected));
resetButton.addEventListener("click", reset);
input.addEventListener("input", () => search(input.value));
addEventListener("scroll", pin);
addEventListener("resize", fit);
addEventListener("keydown", event => {
	let action = keys.get(event.key);
	if (event.ctrlKey || event.metaKey || event.altKey)
		action = event.key === "f" && !event.altKey && keys.get("/");
	else if (event.target === input && event.key !== "Escape")
		action = event.key === "Enter" && (() => { input.blur(); nextMatch(1); });
	if (action) {
		event.preventDefault();
		action();
	}
});

svg.classList.add("live");
fit();
showState();
addEventListener("load", () => reveal(roots[0]));
