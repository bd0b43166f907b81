// Zoom, search and labels for the flame graph. The SVG is complete without this: each frame is a
// nested <svg> that clips its label, and they stand in depth-first order.

const LABEL_MARGIN_PX = 8;
const NARROWEST_LABEL_PX = 24;
const THIN_PX = 3;
const SLACK = 1e-9;

const find = (id) => document.getElementById(id);
const ruler = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas").getContext("2d");
ruler.font = getComputedStyle(document.documentElement).font;

const frames = [...document.querySelectorAll(".frame")].map((element) => ({
  element,
  label: element.querySelector("text"),
  name: element.querySelector("text").textContent,
  details: element.querySelector("title").textContent,
  start: Number(element.dataset.start),
  end: Number(element.dataset.start) + Number(element.dataset.cost),
  y: Number(element.getAttribute("y")),
}));
const frameOf = new Map(frames.map((frame) => [frame.element, frame]));
let zoomed = frames[0];

// A qualified name says most at its end, so its scopes go first.
function fit(name, roomPx) {
  if (roomPx < NARROWEST_LABEL_PX) return "";
  const fits = (text) => ruler.measureText(text).width <= roomPx;
  if (fits(name)) return name;
  const parts = name.split("::");
  for (let first = 1; first < parts.length; first++) {
    const text = `…${parts.slice(first).join("::")}`;
    if (fits(text)) return text;
  }
  const letters = [...parts.at(-1)].slice(0, roomPx / 4);
  while (letters.length > 1 && !fits(`${letters.join("")}…`)) letters.pop();
  return `${letters.join("")}…`;
}

function draw() {
  const span = zoomed.end - zoomed.start || 1;
  const fullPx = find("frames").width.baseVal.value;
  for (const frame of frames) {
    const left = Math.max(0, (frame.start - zoomed.start) / span);
    const width = Math.min(1, (frame.end - zoomed.start) / span) - left;
    const { element } = frame;
    element.style.display = width > SLACK ? "" : "none";
    if (width <= SLACK) continue;
    element.setAttribute("x", `${100 * left}%`);
    element.setAttribute("width", `${100 * width}%`);
    element.classList.toggle("caller", frame.y < zoomed.y);
    element.classList.toggle("thin", width * fullPx < THIN_PX);
    frame.label.textContent = fit(frame.name, width * fullPx - LABEL_MARGIN_PX);
  }
  find("reset").style.display = zoomed === frames[0] ? "none" : "inline";
}

function zoom(frame) {
  zoomed = frame;
  draw();
}

// As in the web page: text, or a regular expression between slashes. Both ignore case.
function matcherFor(query) {
  const hasText = (name) => name.toLowerCase().includes(query.toLowerCase());
  if (!/^\/.+\/$/.test(query)) return hasText;
  try {
    const expression = new RegExp(query.slice(1, -1), "i");
    return (name) => expression.test(name) || hasText(name);
  } catch {
    return hasText;
  }
}

function search() {
  const query = find("search").value;
  const matches = matcherFor(query);
  let matched = 0;
  let countedUntil = 0;
  for (const frame of frames) {
    const isMatch = query !== "" && frame !== frames[0] && matches(frame.name);
    frame.element.classList.toggle("match", isMatch);
    if (!isMatch || frame.start < countedUntil) continue;
    matched += frame.end - frame.start;
    countedUntil = frame.end;
  }
  const share = (100 * matched) / (frames[0].end || 1);
  find("matched").textContent = query ? `${share.toFixed(1)}% matched` : "";
}

function press(event) {
  const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);
  if (isFind || (event.key === "/" && event.target !== find("search"))) {
    event.preventDefault();
    find("search").focus();
  } else if (event.key === "Escape") {
    find("search").value = "";
    search();
    zoom(frames[0]);
  }
}

const frameAt = (event) => frameOf.get(event.target.closest(".frame"));
const hint = "Click a frame to zoom, / to search, Esc to reset";

find("frames").addEventListener("click", (event) => zoom(frameAt(event) ?? zoomed));
document.addEventListener("mouseover", (event) => {
  find("details").textContent = frameAt(event)?.details ?? hint;
});
document.addEventListener("keydown", press);
find("reset").addEventListener("click", () => zoom(frames[0]));
find("search").addEventListener("input", search);
addEventListener("resize", draw);
addEventListener("scroll", () => find("bar").setAttribute("transform", `translate(0 ${scrollY})`));
find("details").textContent = hint;
find("tools").style.display = "inline";
draw();
