// What this tab remembers across page loads: unsaved typing, and which items it holds.

const { user } = document.getElementById("screen").dataset;

export const recall = (name) => JSON.parse(sessionStorage.getItem(`${user} ${name}`));
export const remember = (name, value) => sessionStorage.setItem(`${user} ${name}`, JSON.stringify(value));

/** `{typed, seconds, base}`. The base says which saved answers the item had at the time. */
export const draftOf = (id) => recall(`draft ${id}`) ?? { typed: {}, seconds: 0 };
export const saveDraft = (id, draft) => remember(`draft ${id}`, draft);
export const dropDraft = (id) => sessionStorage.removeItem(`${user} draft ${id}`);
export const hasTyping = (id) => Object.keys(draftOf(id).typed).length > 0;
