import { describe, expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { POSTGRES_URL } from "../store/postgres.ts";
import { Client, linkIn, PASSKEY_RULE } from "./client.ts";

(POSTGRES_URL ? describe : describe.skip)("on two replicas", () => {
  const world = useWorld({ replicas: 2 });

  test("a sign-in begun on one ends on the other, and a signature sent to both works once", async () => {
    const repo = await world.repo({ files: PASSKEY_RULE });
    const pr = await repo.agentBot.openPull();
    const path = linkIn(await repo.card(pr));
    const other = `http://localhost:${world.fleet.replicas[1]?.port}`;
    const admin = new Client(world.app);
    await admin.send((await admin.authorize("admin")).replace(world.app, other));
    const { token } = await admin.send(path);

    const form = await admin.signed(other + path, await admin.enrol("Phone"), { says: "yes", token });
    const pages = await Promise.all([admin.post(path, form), admin.post(other + path, form)]);
    expect(pages.map(({ status }) => status).sort()).toEqual([200, 403]);
    await world.settle();
    expect((await repo.check(pr)).conclusion).toBe("success");
  });
});
