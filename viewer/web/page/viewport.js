// A canvas that shows a range of something wide, with the panning and zooming that the flame graph
// and the timeline share. It draws at most once a frame.
import { setting, step } from "zprof/address.js";
import { element, fill, palette, takingKeys } from "zprof/dom.js";

const GLIDE_MS = 160;
const DRAG_PIXELS = 4;
const NOTE_DELAY_MS = 200;
const KEY_ZOOM = 1.6;

/**
 * @typedef {object} Scene Positions are in pixels from the top left, whatever is scrolled.
 * @property {number} extent the width of the whole, in the scene's own units
 * @property {number} narrowest the least that the range may span
 * @property {(pen: CanvasRenderingContext2D) => number} draw returns the height that it needs
 * @property {(x: number, y: number) => import("zprof/dom.js").Child[] | null} describe the tooltip
 * @property {(x: number, y: number) => void} click
 * @property {(key: string) => boolean} press says whether it took the key
 */

/** How far down the last viewport was scrolled, so that a refresh of its address keeps that. */
let lastScroll = { address: "", top: 0 };

export class Viewport {
  left = 0;
  right = 0;
  top = 0;
  width = 0;
  height = 0;
  colour = palette();
  canvas = takingKeys(element("canvas", { role: "application" }));
  #tooltip = element("div", { className: "tooltip", hidden: true });
  #thumb = element("div", "thumb");
  element = element("div", "viewport", this.canvas, this.#thumb, this.#tooltip);
  #scene;
  #neededHeight = Infinity;
  #frame = 0;
  #noteTimer = 0;
  /** @type {?{from: number[], to: number[], startMs: number}} */
  #glide = null;

  /** @param {string} label @param {Scene} scene */
  constructor(label, scene) {
    this.#scene = scene;
    this.right = scene.extent;
    this.canvas.ariaLabel = label;
    new ResizeObserver(() => this.#resize()).observe(this.element);
    this.canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.canvas.onpointerdown = (event) => this.#drag(event);
    this.canvas.onmousemove = (event) => this.#hover(event);
    this.canvas.onmouseleave = () => (this.#tooltip.hidden = true);
    this.canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (scene.press(event.key) || this.#press(event.key)) event.preventDefault();
    };
  }

  /** Pixels for each of the scene's units. */
  get scale() {
    return this.width / (this.right - this.left);
  }

  /** @param {number} position */
  xOf = (position) => (position - this.left) * this.scale;
  /** @param {number} x */
  positionAt = (x) => this.left + x / this.scale;

  /** Goes back to the range in the address, if there is one. */
  restore() {
    const [left, right] = setting("range").split("_").map(Number);
    if (right > left) this.setRange(left, right);
    if (lastScroll.address === location.hash) this.top = lastScroll.top;
  }

  /** @param {number} left @param {number} right */
  setRange(left, right) {
    const { extent, narrowest } = this.#scene;
    const span = Math.min(Math.max(right - left, narrowest), extent);
    this.left = Math.min(Math.max(left, 0), extent - span);
    this.right = this.left + span;
    this.redraw();
  }

  /** @param {number} left @param {number} right */
  glideTo(left, right, top = this.top) {
    const isInstant = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const startMs = isInstant ? -GLIDE_MS : performance.now();
    this.#glide = { from: [this.left, this.right, this.top], to: [left, right, top], startMs };
    this.#tooltip.hidden = true;
    clearTimeout(this.#noteTimer);
    this.redraw();
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const pen = this.canvas.getContext("2d", { alpha: false });
    if (!pen || !this.width) return;
    if (this.#glide) this.#advanceGlide(this.#glide);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.fillStyle = this.colour("surface");
    pen.fillRect(0, 0, this.width, this.height);
    pen.font = `12px ${this.colour("sans")}`;
    pen.textBaseline = "middle";
    this.#neededHeight = this.#scene.draw(pen);
    lastScroll = { address: location.hash, top: this.top };
    const whole = Math.max(this.#neededHeight, this.top + this.height);
    this.#thumb.hidden = whole <= this.height;
    this.#thumb.style.top = `${(100 * this.top) / whole}%`;
    this.#thumb.style.height = `${(100 * this.height) / whole}%`;
  }

  /** @param {{from: number[], to: number[], startMs: number}} glide */
  #advanceGlide({ from, to, startMs }) {
    const rest = Math.max(1 - (performance.now() - startMs) / GLIDE_MS, 0) ** 3;
    [this.left, this.right, this.top] = to.map((end, i) => end + (from[i] - end) * rest);
    if (rest > 0) this.redraw();
    else this.#glide = null;
  }

  #resize() {
    this.width = this.element.clientWidth;
    this.height = this.element.clientHeight;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    this.#draw();
  }

  /** Pans by pixels, then zooms about `x`. @param {number} right @param {number} down */
  #move(right, down, zoom = 1, x = this.width / 2) {
    const { extent, narrowest } = this.#scene;
    const before = this.left + "_" + this.right;
    const centre = this.positionAt(x + right);
    const span = Math.min(Math.max((this.right - this.left) / zoom, narrowest), extent);
    const left = centre - (span * x) / this.width;
    this.#glide = null;
    this.#tooltip.hidden = true;
    const lowest = Math.max(this.#neededHeight - this.height, this.top);
    this.top = Math.max(Math.min(this.top + down, lowest), 0);
    this.setRange(left, left + span);
    if (before === this.left + "_" + this.right) return;
    // The range goes into the address once it has come to rest, so that Back undoes a whole move.
    const range = this.rangeText(this.left, this.right);
    clearTimeout(this.#noteTimer);
    this.#noteTimer = setTimeout(() => this.canvas.isConnected && step({ range }), NOTE_DELAY_MS);
  }

  /** A range as the address has it. The whole needs none, unless the address zooms to a frame.
   * @param {number} left @param {number} right */
  rangeText(left, right) {
    if (right - left >= this.#scene.extent && !setting("zoom")) return null;
    return [left, right].map((end) => +end.toFixed(2)).join("_");
  }

  /** A pinch arrives as the wheel with Ctrl. @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    const [right, down] = [event.deltaX * unit, event.deltaY * unit];
    const zoom = Math.exp(-Math.max(-40, Math.min(down, 40)) / 100);
    if (event.ctrlKey || event.metaKey) this.#move(0, 0, zoom, event.offsetX);
    else if (event.shiftKey) this.#move(right + down, 0);
    else this.#move(right, down);
  }

  /** @param {PointerEvent} down */
  #drag(down) {
    if (down.button !== 0) return;
    let last = down;
    this.canvas.setPointerCapture(down.pointerId);
    this.canvas.onpointermove = (move) => {
      const [right, below] = [last.clientX - move.clientX, last.clientY - move.clientY];
      if (last === down && Math.hypot(right, below) < DRAG_PIXELS) return;
      this.#move(right, below);
      last = move;
    };
    this.canvas.onpointerup = this.canvas.onpointercancel = (up) => {
      this.canvas.onpointermove = this.canvas.onpointerup = this.canvas.onpointercancel = null;
      if (last === down && up.type === "pointerup") this.#scene.click(down.offsetX, down.offsetY);
    };
  }

  /** @param {MouseEvent} event */
  #hover({ offsetX: x, offsetY: y, buttons }) {
    const content = buttons ? null : this.#scene.describe(x, y);
    this.#tooltip.hidden = !content;
    this.canvas.style.cursor = buttons ? "grabbing" : content ? "pointer" : "";
    if (!content) return;
    this.#tooltip.style.left = "0";
    const { offsetWidth, offsetHeight, style } = fill(this.#tooltip, ...content);
    style.left = `${Math.max(Math.min(x + 14, this.width - offsetWidth - 8), 0)}px`;
    style.top = `${y + 20 + offsetHeight > this.height ? y - offsetHeight - 10 : y + 20}px`;
  }

  /** @param {string} key */
  #press(key) {
    const [across, page] = [this.width / 8, this.height * 0.8];
    /** @type {Record<string, [number, number, number]>} */
    const moves = {
      w: [0, 0, KEY_ZOOM],
      "+": [0, 0, KEY_ZOOM],
      "=": [0, 0, KEY_ZOOM],
      s: [0, 0, 1 / KEY_ZOOM],
      "-": [0, 0, 1 / KEY_ZOOM],
      a: [-across, 0, 1],
      ArrowLeft: [-across, 0, 1],
      d: [across, 0, 1],
      ArrowRight: [across, 0, 1],
      ArrowUp: [0, -page / 8, 1],
      ArrowDown: [0, page / 8, 1],
      PageUp: [0, -page, 1],
      PageDown: [0, page, 1],
    };
    if (moves[key]) this.#move(...moves[key]);
    return key in moves;
  }
}

/** @type {Map<string, number>} */
const characterWidths = new Map();

/** The longest start of `text` that fits in `room` pixels, with "…" if it is not all. Widths are
 * summed by character, since measuring each label anew would be most of a frame.
 * @param {CanvasRenderingContext2D} pen @param {string} text @param {number} room */
export function fitted(pen, text, room) {
  const ELLIPSIS_PIXELS = 10;
  let [used, length, fitting] = [0, 0, 0];
  for (const character of text) {
    if (!characterWidths.has(character))
      characterWidths.set(character, pen.measureText(character).width);
    used += characterWidths.get(character) ?? 0;
    if (used > room) return fitting > 1 ? `${text.slice(0, fitting)}…` : "";
    length += character.length;
    if (used + ELLIPSIS_PIXELS <= room) fitting = length;
  }
  return text;
}
