// The heap and the resident memory over the run. Pointing at a moment reads out its sizes.
import { element, legend, palette } from "zprof/dom.js";
import { amount, roundStep } from "zprof/figures.js";
import { moment } from "zprof/range.js";

/** @typedef {import("zprof/data.js").Parts["summary"]} Summary */

const MARGIN = { left: 64, right: 16, top: 10, bottom: 24 };

/** The resident sizes without zprof's share. @param {Summary} summary */
const ownResident = ({ rss_bytes: resident, zprof_bytes: zprof }) =>
  Array.from(resident, (bytes, row) => bytes - (zprof[row] ?? 0));

/** @param {HTMLCanvasElement} canvas @param {Summary} summary @param {number} marked a row, or -1 */
function draw(canvas, summary, marked) {
  const { time_ns: times, heap_bytes: heap, rss_bytes: resident } = summary;
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  if (!pen || width <= MARGIN.left + MARGIN.right) return; // as when its view has just closed
  const colour = palette();
  const [first, last] = [times[0], times[times.length - 1]];
  const [duration, most] = [last - first || 1, Math.max(...heap, ...resident, 1)];
  const [timeStep, byteStep] = [
    roundStep(Math.max((duration * 110) / width, first && 1e6)),
    roundStep(most / 4),
  ];
  const ceiling = Math.ceil(most / byteStep) * byteStep;
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (/** @type {number} */ time) =>
    MARGIN.left + ((right - MARGIN.left) * (time - first)) / duration;
  const y = (/** @type {number} */ bytes) => bottom - ((bottom - MARGIN.top) * bytes) / ceiling;

  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, {
    font: `11px ${colour("sans")}`,
    textBaseline: "middle",
    textAlign: "right",
  });
  for (let bytes = 0; bytes <= ceiling; bytes += byteStep) {
    pen.fillStyle = colour("line");
    pen.fillRect(MARGIN.left, Math.round(y(bytes)), right - MARGIN.left, 1);
    pen.fillStyle = colour("faint");
    pen.fillText(amount(bytes, "bytes"), MARGIN.left - 8, y(bytes));
  }
  pen.textAlign = "center";
  // Late in a run, three digits may not tell one tick from the next.
  const label = (/** @type {number} */ time) => (first ? moment(time) : amount(time, "ns"));
  for (let time = first - (first % timeStep) + timeStep; x(time) < right - 8; time += timeStep)
    pen.fillText(label(time), x(time), bottom + 13);

  for (const [sizes, name] of /** @type {const} */ ([
    [summary.zprof_bytes.length > 0 ? resident : [], "faint"],
    [ownResident(summary), "resident"],
    [heap, "accent"],
  ])) {
    if (sizes.length === 0) continue;
    Object.assign(pen, {
      strokeStyle: colour(name),
      fillStyle: colour(name),
      lineWidth: 1.5,
      lineJoin: "round",
    });
    pen.beginPath();
    // Steps, since a size is held until the next point, however far off that is.
    sizes.forEach((bytes, row) => {
      pen.lineTo(x(times[row]), y(bytes));
      pen.lineTo(x(times[row + 1] ?? last), y(bytes));
    });
    pen.stroke();
    pen.lineTo(right, bottom);
    pen.lineTo(x(times[0]), bottom);
    pen.globalAlpha = sizes === heap ? 0.18 : 0.07;
    pen.fill();
    pen.globalAlpha = 1;
  }
  pen.fillStyle = colour("text");
  if (marked >= 0) pen.fillRect(Math.round(x(times[marked])), MARGIN.top, 1, bottom - MARGIN.top);
}

/** @param {Summary} summary */
export function memoryChart(summary) {
  const { time_ns: times, heap_bytes: heap, zprof_bytes: zprof } = summary;
  const resident = ownResident(summary);
  const name = summary.isLight ? "heap (estimated)" : "heap";
  const canvas = element("canvas", {
    className: "chart",
    role: "img",
    ariaLabel: "Memory over time",
  });
  const reading = element("small");
  new ResizeObserver(() => draw(canvas, summary, -1)).observe(canvas);
  canvas.onmousemove = ({ offsetX }) => {
    const share = (offsetX - MARGIN.left) / (canvas.clientWidth - MARGIN.left - MARGIN.right);
    const row = Math.max(
      times.filter((time) => time <= times[0] + share * (times[times.length - 1] - times[0]))
        .length - 1,
      0,
    );
    const sizes = [heap, resident, zprof].map((column) => amount(column[row] ?? 0, "bytes"));
    reading.textContent = `at ${amount(times[row], "ns")}: ${name} ${sizes[0]}, resident ${sizes[1]}`;
    if (zprof.length > 0) reading.textContent += `, and zprof's own ${sizes[2]}`;
    draw(canvas, summary, row);
  };
  canvas.onmouseleave = () => {
    reading.textContent = "";
    draw(canvas, summary, -1);
  };
  const key =
    zprof.length > 0
      ? legend(["accent", name], ["resident", "resident"], ["faint", "with zprof's own"])
      : legend(["accent", name], ["resident", "resident, with zprof's own"]);
  return element("section", "card", element("h2", {}, "Memory over time", reading, key), canvas);
}
