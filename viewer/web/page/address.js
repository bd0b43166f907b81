// What is on show lives in the address, after the "#", so it survives a reload, can be sent to a
// colleague, and obeys Back.

/** @typedef {Record<string, string | number | null>} Changes A null or "" removes the key. */

const current = () => new URLSearchParams(location.hash.slice(1));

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
  const shared = ["profile", "metric", "mine"].map((key) => [key, setting(key)]);
  return changed(new URLSearchParams({ view }), { ...Object.fromEntries(shared), ...changes });
}

/** Draws the view again with these changes. @param {Changes} changes */
export function go(changes) {
  location.hash = changed(current(), changes);
}

/** Notes what the view has already done, as a step that Back undoes. @param {Changes} changes */
export function step(changes) {
  const address = changed(current(), changes);
  if (address !== location.hash) history.pushState(null, "", address);
}

/** The same without a step, for what changes continuously. @param {Changes} changes */
export function note(changes) {
  history.replaceState(null, "", changed(current(), changes));
}
