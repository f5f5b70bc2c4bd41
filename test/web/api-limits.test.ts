import { afterEach, expect, test, vi } from "vitest";
import type { Services } from "../../src/engine/services.ts";
import { createKey } from "../../src/store/agent-keys.ts";
import { createApi } from "../../src/web/api/app.ts";
import { useStores } from "../store/stores.ts";

const stores = useStores();
afterEach(() => vi.restoreAllMocks());

test.each([
  ["a key", "GET", "/key", 300],
  ["a key", "POST", "/repos/acme/shop/handoff", 60],
  ["an address", "POST", "/pairings", 20],
  ["an address", "POST", "/pairings/collect", 120],
])("%s may %s %s %i times a minute, whatever others do", async (_caller, method, path, limit) => {
  const store = await stores.open("sqlite");
  const api = createApi({ store } as Services, new AbortController().signal);
  const callerAt = async (remoteAddress: string) => {
    const key = await createKey(store.db, { id: 1, login: "ana" }, "Laptop", "for a test");
    const init = { method, headers: { authorization: `Bearer ${key}` } };
    return () => api.request(`/api/v1${path}`, init, { incoming: { socket: { remoteAddress } } });
  };
  const [busy, other] = [await callerAt("192.0.2.1"), await callerAt("192.0.2.2")];
  const start = Date.now();
  const clock = vi.spyOn(Date, "now").mockReturnValue(start);

  // A post without a body is refused as invalid, and still counts.
  const usual = method === "GET" ? 200 : 400;
  for (let call = 0; call < limit; call++) expect((await busy()).status).toBe(usual);
  clock.mockReturnValue(start + 45_000);
  const refused = await busy();
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "15"]);
  expect(await refused.json()).toEqual({ message: expect.stringContaining("Wait a minute") });
  expect((await other()).status).toBe(usual);
  clock.mockReturnValue(start + 60_000);
  expect((await busy()).status).toBe(usual);
});
