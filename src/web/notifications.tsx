import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { vapidKeys } from "../gates/notify/push/keys.ts";
import { queuePush } from "../gates/notify/push/queue.ts";
import { type Device, devicesOf, removeDevice, saveDevice } from "../store/push-devices.ts";
import { accessOf, hasRoleSomewhere } from "./access.ts";
import { formOf, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { NotificationsPage } from "./pages/notifications.tsx";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";
import { deviceName, readSubscription } from "./subscription.ts";

const MOST_DEVICES = 10;
const POSTS_A_MINUTE = 30;
const PAGE = "/notifications";
const TEST_NOTICE = { title: "Kotharo", body: "Notifications work on this device.", path: PAGE };

/** Where a person turns Web Push on and off for each device. */
export function notificationRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn)
    .get("/", show)
    .post("*", perMinute(POSTS_A_MINUTE, byPerson))
    .post("/", add)
    .post("/test", sendTest)
    .post("/remove", async (c) => {
      const device = await namedDevice(c);
      if (device) await c.var.services.store.transaction(({ db }) => removeDevice(db, device));
      return c.redirect(PAGE, 303);
    });
}

async function show(c: Visit): Promise<Response> {
  const { visitor, services } = c.var;
  const devices = await devicesOf(services.store.db, visitor.person.id);
  const { publicKey } = await vapidKeys(services.store);
  return c.html(<NotificationsPage {...{ visitor, devices, publicKey }} tested={c.req.query("tested") === "1"} />);
}

async function add(c: Visit): Promise<Response> {
  const { store, config, github } = c.var.services;
  const userId = c.var.visitor.person.id;
  const subscription = readSubscription((await formOf(c)).get("subscription") ?? "", config.pushServices);
  if (!hasRoleSomewhere(await accessOf(c), "write")) {
    refuse(403, "Notifications are for people with write access to a repo that has the app. Ask an admin for it.");
  }
  const name = deviceName(c.req.header("user-agent"));
  const device = { ...subscription, user_id: userId, name, created_at: github.asApp().now(), problem: null };
  await store.withLock(`devices:${userId}`, async () => {
    const others = (await devicesOf(store.db, userId)).filter(({ id }) => id !== device.id);
    if (others.length >= MOST_DEVICES) refuse(409, `You can have ${MOST_DEVICES} devices. Remove one, then try again.`);
    await store.transaction(({ db }) => saveDevice(db, device));
  });
  return c.redirect(PAGE, 303);
}

async function sendTest(c: Visit): Promise<Response> {
  const { services } = c.var;
  const device = (await namedDevice(c)) ?? refuse(404, "That device is no longer listed. Turn it on again.");
  const push = { key: `test:${randomUUID()}`, notice: TEST_NOTICE };
  await services.store.transaction((session) => queuePush(services, session, [device], push));
  return c.redirect(`${PAGE}?tested=1`, 303);
}

/** Only ever one of the visitor's own. */
async function namedDevice(c: Visit): Promise<Device | undefined> {
  const named = (await formOf(c)).get("device");
  return (await devicesOf(c.var.services.store.db, c.var.visitor.person.id)).find(({ id }) => id === named);
}
