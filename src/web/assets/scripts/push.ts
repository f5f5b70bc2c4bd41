import { INSTALLABLE } from "../installable.ts";

/** On the Notifications page: shows the part of `#this-device` that fits this browser, and subscribes it. */
export const PUSH = `
const box = document.getElementById("this-device");
if (!box) return;
const alert = box.querySelector("[role=alert]");

function show(state) {
  for (const part of box.querySelectorAll("[data-state]")) part.hidden = part.dataset.state !== state;
}

async function findState() {
  if (!navigator.serviceWorker || !window.PushManager || !window.Notification) return "unsupported";
  if (Notification.permission === "denied") return "blocked";
  const subscription = await (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();
  if (!subscription) return "off";
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(subscription.endpoint));
  const id = [...new Uint8Array(hash)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const label = document.querySelector('[data-device="' + id + '"]');
  if (label) label.hidden = false;
  return label ? "on" : "off";
}

async function subscribe() {
  // Safari asks only straight after a tap, so this comes first.
  if ((await Notification.requestPermission()) !== "granted") throw new Error("the browser did not allow them");
  await navigator.serviceWorker.register("${INSTALLABLE.worker}");
  const { pushManager } = await navigator.serviceWorker.ready;
  // A subscription that the server does not list was removed, has expired or is for another server key.
  await (await pushManager.getSubscription())?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: box.dataset.key });
}

box.addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  event.stopPropagation();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  alert.textContent = "";
  try {
    form.elements.subscription.value = JSON.stringify(await subscribe());
    form.submit();
  } catch (error) {
    form.ariaBusy = null;
    alert.textContent = "Notifications are still off: " + error.message;
    show(await findState());
  }
});

findState().then(show, () => show("unsupported"));
`;
