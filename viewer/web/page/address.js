// What is on show lives in the address, after the "#", so it survives a reload, can be sent to a
// colleague, and obeys Back.

/** @typedef {Record<string, string | number | null>} Changes A null or "" removes the key. */

const SHARED = ["profile", "metric", "mine", "thread", "route", "from", "to"];

function current() {
  const settings = new URLSearchParams(location.hash.slice(1));
  // Older links have a pattern without its slashes.
  const search = settings.get("search");
  if (search?.startsWith("^")) settings.set("search", `/${search}/`);
  return settings;
}

/** @param {string} key */
export const setting = (key) => current().get(key) ?? "";

/** @param {URLSearchParams} settings @param {Changes} changes */
function changed(settings, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") settings.delete(key);
    else settings.set(key, String(value));
  }
  return `#${settings}`;
}

/** The address of another view, with the settings that all views share.
 * @param {string} view @param {Changes} [changes] */
export function linkTo(view, changes = {}) {
  const shared = SHARED.map((key) => [key, setting(key)]);
  return changed(new URLSearchParams({ view }), { ...Object.fromEntries(shared), ...changes });
}

/** The address of this view with some changes. @param {Changes} changes */
export const linkHere = (changes) => changed(current(), changes);

/** Draws the view again with these changes. @param {Changes} changes */
export function go(changes) {
  location.hash = linkHere(changes);
}

/** Notes what the view has already done, as a step that Back undoes. @param {Changes} changes */
export function step(changes) {
  const address = linkHere(changes);
  if (address !== location.hash) history.pushState(null, "", address);
}

/** The same without a step, for what changes continuously. @param {Changes} changes */
export function note(changes) {
  history.replaceState(null, "", linkHere(changes));
}
