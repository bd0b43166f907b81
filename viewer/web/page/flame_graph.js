// Draws boxes as a flame graph, root at the top. A frame visits only the boxes that are on screen
// and wide enough to see.
import { setting, step } from "zprof/address.js";
import { element, fill } from "zprof/dom.js";
import { findByKey, lastPart, matcher } from "zprof/functions.js";
import { Viewport, fitted } from "zprof/viewport.js";

/** @typedef {import("zprof/boxes.js").Box} Box */
/** @typedef {import("zprof/functions.js").FunctionInfo} FunctionInfo */
/** @typedef {import("zprof/dom.js").Child} Child */

const LOST_PATH = "Only a caller of the chosen path has a cost";
const ROW = 20;
const NARROWEST_BOX = 1.5;
const NARROWEST_LABEL = 28;
const CALLERS_KEPT_IN_SIGHT = 4;

/**
 * @typedef {object} FlameOptions
 * @property {Box} root
 * @property {FunctionInfo[]} functions
 * @property {(box: Box) => string} colourOf
 * @property {(box: Box) => Child[]} figuresOf for the tooltip and the details
 * @property {(info: FunctionInfo) => Child[]} linksOf
 */

export class FlameGraph {
  /** @type {?Uint8Array} */
  #matches = null;
  #options;
  #zoomed;
  #chosen;
  /** @type {Viewport} */
  #view;
  details = element("div", { className: "details", ariaLive: "polite" });

  /** @param {FlameOptions} options */
  constructor(options) {
    this.#options = options;
    this.#view = new Viewport("Flame graph", {
      extent: options.root.width,
      narrowest: 1,
      draw: (pen) => this.#draw(pen),
      describe: (x, y) => this.#describe(this.#boxAt(x, y)),
      click: (x, y) => this.#zoomTo(this.#boxAt(x, y)),
      press: (key) => this.#press(key),
    });
    this.element = this.#view.element;
    const keys = setting("zoom").split(".").filter(Boolean);
    this.#zoomed = this.#chosen = this.#follow(keys);
    this.#choose(this.#zoomed);
    if (this.#zoomed.depth < keys.length) this.details.append(element("div", "tag", LOST_PATH));
    this.#view.setRange(this.#zoomed.start, this.#zoomed.start + this.#zoomed.width);
    this.#view.top = Math.max(this.#zoomed.depth - CALLERS_KEPT_IN_SIGHT, 0) * ROW;
    this.#view.restore();
  }

  /** A flag for each function, or null if nothing is searched for. */
  get matches() {
    return this.#matches;
  }

  /** Fades all that does not match; with no query, all but the function that the address finds.
   * @param {string} query */
  search(query) {
    const { functions } = this.#options;
    const [isMatch, key] = [matcher(query), setting("find")];
    /** @param {FunctionInfo} info */
    const isFound = (info) => info.id > 0 && (query ? isMatch(info.distinct) : info.key === key);
    this.#matches = query || key ? Uint8Array.from(functions, (info) => +isFound(info)) : null;
    this.#view.redraw();
  }

  /** The name of the function that the address finds, if there is one. */
  get foundName() {
    return this.#options.functions.find(({ key }) => key === setting("find"))?.distinct;
  }

  /** As far down a path of function keys as this graph has it. @param {string[]} keys */
  #follow(keys) {
    let box = this.#options.root;
    for (const key of keys) {
      const next = findByKey(key, box.children, ({ id }) => this.#options.functions[id]);
      if (!next) break;
      box = next;
    }
    return box;
  }

  /** @param {?Box} box */
  #zoomTo(box) {
    if (!box) return;
    const view = this.#view;
    this.#choose((this.#zoomed = box));
    const isShallow = box.depth * ROW < view.height / 3;
    const top = isShallow ? 0 : Math.max(box.depth - CALLERS_KEPT_IN_SIGHT, 0) * ROW;
    view.glideTo(box.start, box.start + box.width, top);
    step({
      zoom: box.path.map(({ id }) => this.#options.functions[id].key).join("."),
      range: null,
    });
  }

  /** @param {Box} box */
  #choose(box) {
    const { functions, figuresOf, linksOf } = this.#options;
    const name = box.parent ? functions[box.id].full : "all";
    this.#chosen = box;
    fill(
      this.details,
      element(
        "div",
        { className: "title", title: name },
        box.parent ? functions[box.id].distinct : name,
      ),
      element("div", "figures", ...figuresOf(box)),
      box.parent
        ? element("div", "links", ...linksOf(functions[box.id]))
        : element("div", "links faint", "Click to zoom · Ctrl+wheel and drag to move · ? for keys"),
    );
    this.#view.redraw();
  }

  /** @param {string} key */
  #press(key) {
    const box = this.#chosen;
    const siblings = box.parent?.children ?? [box];
    /** @type {Record<string, ?Box>} */
    const zooms = { Enter: box, Backspace: this.#zoomed.parent, Escape: this.#options.root };
    /** @type {Record<string, ?Box>} */
    const moves = {
      ArrowUp: box.parent,
      ArrowDown: box.children[0],
      ArrowLeft: siblings[siblings.indexOf(box) - 1],
      ArrowRight: siblings[siblings.indexOf(box) + 1],
    };
    if (zooms[key]) this.#zoomTo(zooms[key]);
    if (moves[key]) this.#reveal(moves[key]);
    return key in zooms || key in moves;
  }

  /** @param {Box} box */
  #reveal(box) {
    const view = this.#view;
    this.#choose(box);
    if (box.start >= view.right || box.start + box.width <= view.left) return this.#zoomTo(box);
    view.top = Math.min(Math.max(view.top, (box.depth + 2) * ROW - view.height), box.depth * ROW);
  }

  /** @param {number} x @param {number} y */
  #boxAt(x, y) {
    const position = this.#view.positionAt(x);
    /** @type {Box | undefined} */
    let box = this.#options.root;
    for (let depth = Math.floor((y + this.#view.top) / ROW); box && depth > 0; depth--)
      box = box.children.find(({ start, width }) => position < start + width);
    return box ?? null;
  }

  /** @param {?Box} box */
  #describe(box) {
    if (!box) return null;
    const info = box.parent && this.#options.functions[box.id];
    return [
      element("div", "title", info ? info.distinct : "all"),
      info && element("div", "place", info.place),
      element("div", "figures", ...this.#options.figuresOf(box)),
    ];
  }

  /** @param {CanvasRenderingContext2D} pen */
  #draw(pen) {
    const view = this.#view;
    const [ink, dust] = [view.colour("box-text"), view.colour("dust")];
    const lastDepth = Math.ceil((view.top + view.height) / ROW);
    let deepest = 0;
    for (const pending = [this.#options.root]; pending.length > 0;) {
      const box = /** @type {Box} */ (pending.pop());
      deepest = Math.max(deepest, box.depth);
      if ((box.depth + 1) * ROW > view.top) this.#drawBox(pen, box, ink);
      if (box.depth > lastDepth) continue;
      const { children } = box;
      for (const child of children) {
        if (child.start >= view.right) break;
        if (child.width * view.scale < NARROWEST_BOX) {
          // The rest are narrower still, and become one stretch of dust.
          const last = children[children.length - 1];
          pen.fillStyle = dust;
          pen.fillRect(...this.#rectangle(child, last));
          break;
        }
        if (child.start + child.width > view.left) pending.push(child);
      }
    }
    pen.strokeStyle = view.colour("text");
    pen.lineWidth = 1.5;
    const [x, y, width, height] = this.#rectangle(this.#chosen);
    if (this.#chosen.parent) pen.strokeRect(x + 0.75, y + 0.75, width - 1.5, height - 1.5);
    // What lies below the screen has not been looked at, so there may be any amount of it.
    return (deepest + 2) * ROW + (deepest > lastDepth ? view.height / 2 : 0);
  }

  /** @param {Box} box @returns {[number, number, number, number]} */
  #rectangle(box, last = box) {
    const view = this.#view;
    const left = Math.max(Math.round(view.xOf(box.start)), 0);
    const right = Math.min(Math.round(view.xOf(last.start + last.width)), view.width + 1);
    const width = right - left;
    return [
      left,
      Math.round(box.depth * ROW - view.top),
      Math.max(width - +(width > 2), 0),
      ROW - 1,
    ];
  }

  /** @param {CanvasRenderingContext2D} pen @param {Box} box @param {string} ink */
  #drawBox(pen, box, ink) {
    const [x, y, width, height] = this.#rectangle(box);
    const isFaint = this.#matches ? !this.#matches[box.id] : false;
    pen.globalAlpha = isFaint ? 0.22 : box.depth < this.#zoomed.depth ? 0.55 : 1;
    pen.fillStyle = this.#options.colourOf(box);
    pen.fillRect(x, y, width, height);
    if (width >= NARROWEST_LABEL) {
      const name = box.parent ? this.#options.functions[box.id].distinct : "all";
      const room = width - 9;
      const label = fitted(pen, name, room) === name ? name : fitted(pen, lastPart(name), room);
      pen.globalAlpha = isFaint ? 0.45 : 1;
      pen.fillStyle = ink;
      pen.fillText(label, x + 5, y + ROW / 2);
    }
    pen.globalAlpha = 1;
  }
}
