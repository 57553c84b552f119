// The second half of a double press or a double click must not answer what the first brought up.

const [KEY_MS, CLICK_MS] = [300, 500]; // nobody checks a value this quickly
let shownAt = -Infinity;

/** Something new has taken the place of what the person was answering. */
export const noteShown = () => (shownAt = performance.now());

/** The person has changed something on it, so they have seen it. */
export const noteSeen = () => (shownAt = -Infinity);

// By the event's own time, since a busy browser may deliver it late.
export const isTooSoon = ({ timeStamp, detail }) => timeStamp - shownAt < (detail > 1 ? CLICK_MS : KEY_MS);
