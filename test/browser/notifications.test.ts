import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { agentIn } from "../scenarios/ask-stories.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { until } from "../until.ts";
import { startPushService } from "../web/push-service.ts";
import { expectAccessible } from "./accessible.ts";
import { launch, visit } from "./chromium.ts";

const service = await startPushService();
const world = useWorld({ env: { KOTHARO_PUSH_SERVICES: service.origin } });
let browser: Browser;

beforeAll(async () => {
  browser = await launch();
});
afterAll(async () => {
  service.close();
  await browser?.close();
});

/** A real subscription would be made at Google, so the page gets one from the loopback service. */
const subscribeTo = (subscription: object) => `{
  const made = { ...${JSON.stringify(subscription)}, unsubscribe: async () => localStorage.clear() };
  PushManager.prototype.getSubscription = async () => (localStorage.key(0) ? made : null);
  PushManager.prototype.subscribe = async ({ applicationServerKey }) => (localStorage.serverKey = applicationServerKey, made);
}`;

test("the site can be installed, one press turns notifications on, and the service worker shows an agent's request", async () => {
  const agent = await agentIn(await world.repo({ name: "solo" }));
  const person = await visit(browser, `${world.app}/notifications`, "writer", { permissions: ["notifications"] });
  const { page } = person;
  const serverKey = (await page.locator("#this-device").getAttribute("data-key")) ?? "";
  const phone = service.subscribe(serverKey);
  await page.addInitScript(subscribeTo(phone.subscription));
  await page.reload();

  const devtools = await page.context().newCDPSession(page);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  const decoded = `(async (icon) => (icon.src = "/icon-512.png", await icon.decode(), icon.width))(new Image())`;
  expect(await page.evaluate(decoded)).toBe(512);
  let registrationId = "";
  devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
    registrationId = registrations[0]?.registrationId ?? registrationId;
  });
  await devtools.send("ServiceWorker.enable");

  await person.button("Turn on notifications").click();
  await person.sees("Notifications are on here.");
  expect(await page.evaluate("localStorage.serverKey")).toBe(serverKey);
  await expectAccessible(page);

  const { id } = await agent.ask({ kind: "local", action: "run-migration", detail: "npm run migrate" });
  await until(() => phone.notices.length > 0);
  const data = JSON.stringify(phone.take()[0]);
  // Chromium can drop a notification that is listed while it is being shown, so wait for its own word first.
  const recorded = { service: "notifications" } as const;
  await devtools.send("BackgroundService.setRecording", { ...recorded, shouldRecord: true });
  await devtools.send("BackgroundService.startObserving", recorded);
  const displayed = new Promise((resolve) =>
    devtools.once("BackgroundService.backgroundServiceEventReceived", resolve),
  );
  await devtools.send("ServiceWorker.deliverPushMessage", { origin: world.app, registrationId, data });
  const shown = () =>
    page.evaluate<unknown[]>(`navigator.serviceWorker.ready.then((worker) => worker.getNotifications())
      .then((all) => all.map(({ title, data, actions }) => ({ title, data, actions })))`);
  await displayed;
  expect(await shown()).toEqual([{ title: "acme/solo", data: `/requests/${id}`, actions: [] }]);

  await page.getByRole("button", { name: "Remove" }).click();
  await person.button("Turn on notifications").waitFor();
  expect(person.complaints).toEqual([]);
});
