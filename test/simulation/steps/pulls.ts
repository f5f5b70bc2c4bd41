import { checkOf, short } from "../model/moment.ts";
import { SETTINGS, SETTINGS_FILE, SETTINGS_WEIGHTS } from "../settings.ts";
import type { Step } from "../stage.ts";

const MOST_OPEN = 3;
const BASES = { main: 6, develop: 3, side: 1 };

export const openPull: Step = async (stage, dice) => {
  if (stage.openPulls().length >= MOST_OPEN) return undefined;
  const [actor, base, serial] = [stage.coder(dice), dice.weighted(BASES), stage.fresh()];
  const settings = dice.chance(0.15) ? dice.weighted(SETTINGS_WEIGHTS) : undefined;
  const twin = dice.chance(0.2) ? dice.pick(stage.openPulls()) : undefined;
  const files = { [`src/${serial}.txt`]: "A change\n", ...(settings && { [SETTINGS_FILE]: SETTINGS[settings].text }) };
  const sha = twin?.head ?? actor.commit(files, { on: base });
  const head = `topic${serial}`;
  await stage.push(actor, `heads/${head}`, sha);
  const about = twin ? `, the head of #${twin.number}` : settings ? `, which sets "${settings}"` : "";
  const what = `opens #${stage.repo.state.lastNumber + 1} from ${head} into ${base} at ${short(sha)}${about}`;
  return stage.call(actor, what, "POST", "pulls", { head, base, title: "Change something" });
};

export const pushToPull: Step = async (stage, dice) => {
  const [pull, actor] = [dice.pick(stage.openPulls()), stage.coder(dice)];
  if (!pull) return undefined;
  const isEmpty = dice.chance(0.35);
  const serial = stage.fresh();
  const sha = actor.commit(isEmpty ? {} : { [`src/${serial}.txt`]: "More\n" }, {
    on: pull.head,
    message: `Push ${serial}`,
  });
  const text = await stage.push(actor, `heads/${stage.branchOf(pull)}`, sha);
  return `${text} (#${pull.number}, ${isEmpty ? "the same change" : "a new change"})`;
};

export const updateBranch: Step = async (stage, dice) => {
  const { number } = dice.pick(stage.openPulls()) ?? {};
  if (!number) return undefined;
  return stage.call(stage.coder(dice), `updates #${number} from its base`, "PUT", `pulls/${number}/update-branch`);
};

export const retarget: Step = async (stage, dice) => {
  const pull = dice.pick(stage.openPulls());
  if (!pull) return undefined;
  const base = dice.weighted({ ...BASES, [pull.base]: 0 });
  return stage.call(stage.coder(dice), `retargets #${pull.number} to ${base}`, "PATCH", `pulls/${pull.number}`, {
    base,
  });
};

export const closeOrReopen: Step = async (stage, dice) => {
  const closed = stage.now.pulls.filter(({ state }) => state === "closed");
  const pull = dice.pick(closed.length > 0 ? closed : stage.openPulls());
  if (!pull) return undefined;
  const [verb, state] = pull.state === "open" ? ["closes", "closed"] : ["reopens", "open"];
  return stage.call(stage.repo.agentBot, `${verb} #${pull.number}`, "PATCH", `pulls/${pull.number}`, { state });
};

export const merge: Step = async (stage, dice) => {
  const green = stage.openPulls().filter((pull) => checkOf(stage.now, pull)?.conclusion === "success");
  const pull = dice.pick(green.length > 0 && dice.chance(0.5) ? green : stage.openPulls());
  if (!pull) return undefined;
  const body = { merge_method: dice.pick(["merge", "squash"]) };
  return stage.call(stage.coder(dice), `merges #${pull.number}`, "PUT", `pulls/${pull.number}/merge`, body);
};

/** The admin goes past the rulesets, so that settings change at any moment. It is the admin's only ref change. */
export const changeSettings: Step = async ({ repo }, dice) => {
  const name = dice.weighted(SETTINGS_WEIGHTS);
  await repo.seed("main", { [SETTINGS_FILE]: SETTINGS[name].text });
  return `admin sets "${name}" on main`;
};

export const changeAccess: Step = (stage) => {
  const permission = stage.now.roles.writer2 === "write" ? "pull" : "push";
  const what = `${permission === "pull" ? "takes write access from" : "gives write access to"} writer2`;
  return stage.call(stage.repo.admin, what, "PUT", "collaborators/writer2", { permission });
};
