import { expect, test } from "vitest";
import { pushServiceOf } from "../../../src/gates/notify/push/services.ts";
import { deviceName, readSubscription } from "../../../src/web/subscription.ts";
import { Subscriber } from "../../web/push-service.ts";

// These are only parsed. Nothing here connects to anything.
test.each([
  ["https://fcm.googleapis.com/fcm/send/a", "google"],
  ["https://FCM.googleapis.com:443/wp/a", "google"],
  ["https://updates.push.services.mozilla.com/wpush/v2/a", "mozilla"],
  ["https://web.push.apple.com/a", "apple"],
  ["https://wns2-par02p.notify.windows.com/w/?token=a", "microsoft"],
  ["https://push.example:8443/a", "push.example%3A8443"],
  ["https://push.example/a", undefined],
  ["http://push.example:8443/a", undefined],
  ["blob:https://push.example:8443/a", undefined],
  ["http://fcm.googleapis.com/a", undefined],
  ["https://fcm.googleapis.com:8443/a", undefined],
  ["https://fcm.googleapis.com.other.example/a", undefined],
  ["https://fcm.googleapis.com@other.example/a", undefined],
  ["https://someone@fcm.googleapis.com/a", undefined],
  ["https://other.example/web.push.apple.com", undefined],
  ["https://notpush.apple.com/a", undefined],
  ["https://localhost/a", undefined],
  ["fcm.googleapis.com", undefined],
])("the push service of %s is %s", (endpoint, service) => {
  expect(pushServiceOf(endpoint, ["https://push.example:8443"])).toBe(service);
});

const good = new Subscriber("https://push.example/a", "").subscription;
const read = (json: string) => () => readSubscription(json, ["https://push.example"]);
const offTheCurve = Buffer.alloc(65, 4).toString("base64url");

test.each([
  ["nothing", ""],
  ["null", "null"],
  ["no keys", JSON.stringify({ endpoint: good.endpoint })],
  ["a short secret", JSON.stringify({ ...good, keys: { ...good.keys, auth: "AAAA" } })],
  ["a key off the curve", JSON.stringify({ ...good, keys: { ...good.keys, p256dh: offTheCurve } })],
  ["an endless address", JSON.stringify({ ...good, endpoint: good.endpoint + "a".repeat(2000) })],
])("a subscription with %s is refused", (_, json) => {
  expect(read(json)).toThrow("no usable subscription");
});

test("an unknown push service is refused by name, with the setting that would allow it", () => {
  expect(read(JSON.stringify(good))()).toMatchObject({ endpoint: good.endpoint, ...good.keys });
  const other = JSON.stringify({ ...good, endpoint: "https://other.example/secret" });
  expect(read(other)).toThrow(/https:\/\/other\.example\. .*KOTHARO_PUSH_SERVICES/);
});

test.each([
  ["Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148", "Safari on iPhone"],
  ["Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/130.0.0.0 Mobile Safari/537.36", "Chrome on Android"],
  ["Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Chrome/130.0.0.0 Safari/537.36 Edg/130.0.0.0", "Edge on Windows"],
  [undefined, "A browser"],
])("%s is called %s", (userAgent, name) => {
  expect(deviceName(userAgent)).toBe(name);
});
