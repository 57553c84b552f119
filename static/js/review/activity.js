// Active time, and the hold that lasts while someone is active.

const IDLE_MS = 30_000; // a longer pause is time away, and none of it counts
const RENEW_MS = 60_000;
let total = 0;
let last = null; // when activity was last seen; null while the tab is hidden
let renewedAt = 0;
let renew = null;

function count() {
  const now = performance.now();
  if (last !== null && now - last <= IDLE_MS) total += now - last;
  last = document.hidden ? null : now;
}

function notice() {
  count();
  if (document.hidden) renewedAt = 0; // on coming back, find out at once whether the item moved on
  if (renew && !document.hidden && Date.now() - renewedAt > RENEW_MS) {
    renewedAt = Date.now();
    renew();
  }
}

export function begin(seconds, renewHold) {
  [total, last, renewedAt, renew] = [seconds * 1000, null, Date.now(), renewHold];
  count();
}

export function seconds() {
  count();
  return Math.round(total) / 1000;
}

for (const type of ["keydown", "pointerdown", "pointermove", "wheel", "visibilitychange"]) {
  document.addEventListener(type, notice, { capture: true, passive: true });
}
