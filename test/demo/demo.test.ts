import { run } from "../scenarios/harness/http.ts";
import { SHORT_LIVED } from "../setup/preloads.ts";

test("the demo tells all of its stories", async () => {
  const { code, stdout, stderr } = await run(process.execPath, ["--import", "tsx", "test/demo/main.ts"], {
    env: { PATH: process.env.PATH, NO_COLOR: "1", NODE_OPTIONS: SHORT_LIVED },
  });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).not.toContain("pair this machine once");
  expect(stdout).toMatch(
    /kotharo ask force-push coupons[\s\S]*Approved: [\s\S]*A merge[\s\S]*force-push[\s\S]*Deleting a tag[\s\S]*Deployments[\s\S]*Ship it\?[\s\S]*The ledger holds/,
  );
}, 300_000);
