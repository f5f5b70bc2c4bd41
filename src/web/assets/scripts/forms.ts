/** A form is `aria-busy` from its first tap until the next page shows, and ignores further taps. */
export const FORMS = `
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});

// After Back, a filter must show the values that its list was drawn with, and not what was typed since.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.querySelectorAll("form[data-filter]")) form.reset();
});

// A page that comes back from the browser's back/forward cache still has its old ticks, and its busy form.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const box of document.querySelectorAll("[type=checkbox]")) box.checked = box.defaultChecked;
  for (const form of document.forms) form.ariaBusy = null;
});
`;
