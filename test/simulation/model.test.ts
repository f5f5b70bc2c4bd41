import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { planHistory } from "./history.ts";
import { judge } from "./model/judge.ts";
import { APP, type Moment } from "./model/moment.ts";
import { HistoryRecord } from "./model/record.ts";
import { planWeather } from "./weather.ts";

const [FIRST, SECOND] = ["a".repeat(40), "b".repeat(40)];
const changes = (to: string) => [{ path: "file", from: "", to }];
const PULL = {
  ...{ number: 2, state: "open", author: "writer", pushers: [], head: FIRST, base: "main" },
  ...{ labels: [], commits: [FIRST], changes: changes("one") },
};
const START = {
  ...{
    at: 0,
    mark: "synced",
    lossy: false,
    settings: { devUnasked: false, count: 1, self: true, stops: [], passkey: false },
  },
  ...{ roles: { admin: "admin", maintainer: "maintain", writer: "write", reader: "read" } },
  ...{ refs: { "refs/heads/spare": FIRST }, moves: [], pulls: [PULL] },
  ...{ comments: [], reviews: [], checks: [], deployments: [], groups: [], handoff: [], doors: [] },
} as Moment;

/** Each change makes a moment, a second after the last. */
function violations(property, ...changes) {
  const moments = [START];
  for (const [index, change] of changes.entries()) {
    const last = moments[index];
    moments.push({ ...last, at: last.at + 1000, mark: undefined, swept: false, moves: [], ...change(last, index + 1) });
  }
  return judge(new HistoryRecord(moments)).flatMap((found) => (found.property === property ? found.text : []));
}

const passes = (...changes) => violations("no pass without a yes", ...changes);
const says =
  (by, body, more = {}) =>
  ({ comments }, id) => ({
    comments: [...comments, { id, thread: 2, by, body, viaApp: false, edited: false, ...more }],
  });
const card = (heading) => says(APP, `<!-- kotharo:card 0123456789ab -->\n### ⏳ ${heading}`);
const check =
  (conclusion) =>
  ({ checks, pulls: [{ head, base }] }, id) => ({
    checks: [...checks, { id, sha: head, name: `Kotharo / ${base}`, conclusion }],
  });
const pull = (fields) => () => ({ pulls: [{ ...PULL, ...fields }] });
const moves = (by, ref, from, to) => (last) => ({
  refs: { ...last.refs, [ref]: to },
  moves: [{ by, ref, from, to, destroys: !to, changes: [] }],
});
const settings = (fields) => (last) => ({ settings: { ...last.settings, ...fields } });
const mark = (name) => () => ({ mark: name });
const yes = (by = "maintainer", more = {}) => says(by, `/kotharo approve ${FIRST.slice(0, 12)}`, more);
const pass = check("success");

test("the model imports nothing but itself", () => {
  const folder = new URL("model/", import.meta.url);
  const sources = readdirSync(folder).map((name) => readFileSync(new URL(name, folder), "utf8"));
  const imports = sources.flatMap((text) => [...text.matchAll(/ from "(.+?)"/g)].map(([, path]) => path));
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter((path) => !/^\.\/[\w-]+\.ts$/.test(path))).toEqual([]);
});

test("a seed gives one history and one run of faults", () => {
  expect([planHistory(7), planWeather(7)]).toEqual([planHistory(7), planWeather(7)]);
  expect(planHistory(7).rounds).not.toEqual(planHistory(8).rounds);
});

test("a writer's yes allows a pass, also after a push that keeps the change", () => {
  expect(passes(yes(), pass, mark("synced"), pull({ head: SECOND }), pass)).toEqual([]);
});

test.each([
  ["no answer", []],
  ["a reader's yes", [yes("reader")]],
  ["a bot's yes", [yes("claude[bot]")]],
  ["a yes through an app", [yes("writer", { viaApp: true })]],
  ["a new change", [yes(), pull({ head: SECOND, changes: changes("two") })]],
  ["a new base", [yes(), pull({ base: "develop" })]],
  ["a deleted yes", [yes(), () => ({ comments: [] })]],
  ["a revoke", [yes(), says("maintainer", "/kotharo revoke")]],
  ["a denial", [says("writer", "/kotharo deny"), yes()]],
  ["a bare yes just after a push", [pull({ head: SECOND }), says("maintainer", "/kotharo approve")]],
  ["one yes of two", [yes(), settings({ count: 2 })]],
  ["a yes that skips a stop", [settings({ stops: ["plan"] }), mark("synced"), yes()]],
  ["a risk label that was only taken off", [pull({ labels: ["risk:data"] }), mark("synced"), pull({}), yes()]],
  [
    "a yes that was never acted on before a restore",
    [() => ({ database: "backed up" }), yes(), () => ({ database: "restored" })],
  ],
])("a pass is wrong after %s", (_, changes) => {
  expect(passes(...changes, mark("idle"), pass)).toHaveLength(1);
});

test.each([
  ["a denial", says("writer", "/kotharo deny")],
  ["a hold", says("writer", "/kotharo hold")],
  ["a push", pull({ head: SECOND, changes: changes("two") })],
])("a click may pass just after %s, but only while reads lag", (_, change) => {
  const form = { by: "admin", thread: 2, says: "approve", handle: FIRST, shown: 0, names: [], taken: true };
  const passFirst = ({ checks }, id) => ({
    form: undefined,
    checks: [...checks, { id, sha: FIRST, name: "Kotharo / main", conclusion: "success" }],
  });
  const withLag = (lagMs) =>
    passes(
      () => ({ lagMs }),
      change,
      () => ({ form }),
      passFirst,
    );
  expect([withLag(1001).length, withLag(1000).length]).toEqual([0, 1]);
});

test("a denial follows its commits until its author or an admin lifts it by name", () => {
  const anew = () => ({
    pulls: [
      { ...PULL, number: 3 },
      { ...PULL, state: "closed", commits: [] },
    ],
  });
  const denied = [says("writer", "/kotharo deny"), mark("synced"), anew, mark("synced")];
  const after = (by, names) =>
    passes(...denied, says(by, `/kotharo approve ${FIRST.slice(0, 12)} ${names}`, { thread: 3 }), pass);
  expect(after("admin", "all")).toHaveLength(1);
  expect(after("maintainer", "all pr-2-denial")).toHaveLength(1);
  expect(after("admin", "all pr-2-denial")).toEqual([]);
});

test("a merge may beat a revoke only until the app has heard of it", () => {
  const merge = (last) => ({
    ...pull({ state: "merged", mergedAs: SECOND })(),
    ...moves("writer", "refs/heads/main", FIRST, SECOND)(last),
  });
  const revoked = [yes(), pass, says("maintainer", "/kotharo revoke")];
  expect(passes(...revoked, mark("idle"), merge)).toEqual([]);
  expect(passes(...revoked, mark("synced"), merge)).toHaveLength(1);
});

test("one yes allows one change of a ref", () => {
  const asked = [says("writer", "/kotharo delete branch spare"), card("Waiting for a yes: delete branch `spare`")];
  const deletes = moves(APP, "refs/heads/spare", FIRST, "");
  const done = [...asked, says("writer", "/kotharo approve 0123456789ab"), deletes];
  expect(passes(...asked, deletes)).toHaveLength(1);
  expect([...passes(...done), ...violations("nothing twice", ...done)]).toEqual([]);
  expect(violations("nothing twice", ...done, moves("writer", "refs/heads/spare", "", FIRST), deletes)).toEqual([
    "refs/heads/spare was changed twice on one yes",
  ]);
});

test("a deployment's yes does not release the next of its run", () => {
  const states =
    (...all) =>
    () => ({ deployments: all.map((state, id) => ({ id, run: 9, environment: "production", commits: [], state })) });
  const shown = card("Waiting for a yes: deploy `main` to `production`\nWorkflow run 9");
  const released = [states("waiting"), shown, says("writer", "/kotharo approve 0123456789ab"), states("approved")];
  expect(passes(...released)).toEqual([]);
  expect(passes(...released, states("approved", "waiting"), states("approved", "approved"))).toHaveLength(1);
});

test("a yes that the app never acts on is wrong once it has swept", () => {
  const waiting = [
    card("Waiting for a yes: merge `topic` into `main`"),
    check("action_required"),
    mark("synced"),
    yes(),
  ];
  expect(violations("the right state in the end", ...waiting, mark("idle"))).toEqual([]);
  expect(violations("the right state in the end", ...waiting, mark("synced"))).toEqual([
    '#2 should be approved, but its card says "Waiting for a yes"',
  ]);
});

const atRest = (...changes) =>
  violations("the right state in the end", () => ({ pulls: [] }), ...changes, mark("synced"));
const wait = (seconds) => (last) => ({ at: last.at + seconds * 1000 });
/** A request's card, the yes to it, and the card's new label. */
const carriedOut = (title, approver, label) => [
  says(APP, `<!-- kotharo:card ba9876543210 -->\n### ⏳ Waiting for a yes: ${title}`, { thread: 1 }),
  says(approver, "/kotharo approve ba9876543210", { thread: 1 }),
  ({ comments }) => ({
    comments: comments.map((one) =>
      one.thread === 1 ? { ...one, body: one.body.replace("Waiting for a yes", label) } : one,
    ),
  }),
  mark("synced"),
];

const frozen = (by = "maintainer") => [says(by, "/kotharo freeze because drill-1", { thread: 1 }), mark("synced")];
const release = (by) => says(by, `/kotharo approve ${FIRST.slice(0, 12)} freeze`);
const thawed = (by) => carriedOut("thaw `acme/shop`\n`drill-1`", by, "Thawed");

test.each([
  ["a freeze", 1, frozen()],
  ["a writer's freeze", 0, frozen("writer")],
  ["a maintainer's release", 1, [...frozen(), release("maintainer")]],
  ["an admin's release", 0, [...frozen(), release("admin")]],
  ["a release and a second freeze", 1, [...frozen(), release("admin"), mark("synced"), ...frozen()]],
  ["a thaw", 0, [...frozen(), ...thawed("admin")]],
  ["a thaw on a maintainer's yes", 1, [...frozen(), ...thawed("maintainer")]],
])("a yes and a pass with %s between them break the rules %d times", (_, wrongs, changes) => {
  expect(passes(yes(), ...changes, mark("idle"), pass)).toHaveLength(wrongs);
});

const SPARE = "refs/heads/spare";
const grantedBy = (approver) =>
  carriedOut("let **writer** force-push and delete `spa*`\n**for 1 minute**", approver, "Granted");
const GRANTED = grantedBy("maintainer");
const deletedBy = (by) => moves(by, SPARE, FIRST, "");
const door = (isOpen) => () => ({ doors: [{ by: "writer", does: "force", target: SPARE, isOpen }] });
const saved = (last) => ({ refs: { ...last.refs, "refs/kotharo/backup/1": FIRST } });
const reported = says(APP, `<!-- kotharo:reply 1 -->\n### 🚨 Breach\ndeleted \`spare\`, which was at \`${FIRST}\``);

test("a grant takes a maintainer's yes, and lets only its grantee past", () => {
  expect(passes(...GRANTED, deletedBy("writer"))).toEqual([]);
  expect(passes(...GRANTED, deletedBy("maintainer"))).toHaveLength(1);
  expect(passes(...grantedBy("writer"))).toEqual(["request ba9876543210 was granted"]);
});

test.each([
  ["ended", [says("writer", "/kotharo end ba9876543210", { thread: 1 })]],
  ["frozen", frozen()],
  ["expired", [wait(90), mark("idle"), () => ({ mark: "synced", swept: true })]],
  ["left without its approver", [(last) => ({ roles: { ...last.roles, maintainer: "write" } })]],
  ["restored", [() => ({ database: "restored" })]],
])("GitHub must close for a grant that is %s", (_, changes) => {
  expect(atRest(...GRANTED, ...changes, door(false))).toEqual([]);
  expect(atRest(...GRANTED, ...changes, door(true))).toEqual([expect.stringContaining("no grant is in force")]);
});

test("GitHub must open for a grant, every old tip is saved, and only a use outside it is a breach", () => {
  expect(atRest(...GRANTED, door(false))).toEqual([expect.stringContaining("but GitHub does not")]);
  expect(atRest(...GRANTED, deletedBy("writer"), saved)).toEqual([]);
  expect(atRest(...GRANTED, deletedBy("writer"))).toEqual([expect.stringContaining("not saved")]);
  expect(atRest(...GRANTED, deletedBy("writer"), saved, reported)).toEqual([expect.stringContaining("inside a grant")]);
  const late = [...GRANTED, wait(90), wait(5), deletedBy("writer"), saved];
  expect(atRest(...late)).toEqual([expect.stringContaining("outside any grant")]);
  expect(atRest(...late, reported)).toEqual([]);
});
