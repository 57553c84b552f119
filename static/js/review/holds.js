// The items that this tab holds. It releases only its own, and none that has unsaved typing.

import { hasTyping, recall, remember } from "./drafts.js";

const held = () => recall("holds") ?? [];

export const add = (...ids) => remember("holds", [...new Set([...held(), ...ids])]);
export const remove = (id) => remember("holds", held().filter((each) => each !== id));

/** Call this once the server has answered a request that carried a `report`. */
export const keepOnly = (ids) => remember("holds", held().filter((id) => ids.includes(id) || hasTyping(id)));

/** The parameters that tell the server what this tab holds, and what it no longer needs. */
export function report(needed) {
  const release = held().filter((id) => !needed.includes(id) && !hasTyping(id));
  return { own: held().join(), release: release.join() };
}
