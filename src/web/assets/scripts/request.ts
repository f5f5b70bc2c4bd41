/** A request's page, which `live.ts` keeps current. New content must never slip in under its buttons. */
export const REQUEST = `
if (!document.querySelector("#request[data-live]")) return;

// The query names the answer just given. Drop it, so that Back or a reload does not announce that answer again.
history.replaceState(null, "", location.pathname);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

const tokenIn = (page) => page.querySelector("#request [name=token]")?.value;
document.addEventListener("beforeliveupdate", (event) => {
  const [shown, fresh] = [tokenIn(document), tokenIn(event.detail)];
  if (!shown || !fresh || shown === fresh) return;
  event.preventDefault();
  for (const notice of document.querySelectorAll("[data-outdated]")) notice.hidden = false;
});
`;
