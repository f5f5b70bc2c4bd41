/** All that the model knows: what anyone could see on GitHub after each call, in order. */
export interface Moment {
  /** GitHub's clock, in milliseconds. */
  at: number;
  /** `idle`: no job is under way. `synced`: the app has also had every webhook, or has swept. */
  mark?: "idle" | "synced";
  /** The app has just swept. */
  swept?: boolean;
  /** A webhook sent now may never arrive. */
  lossy: boolean;
  /** For how long the app's reads miss a comment, a review or a push that is made now. */
  lagMs?: number;
  /** A backup starts now, or the app is about to start on the restored one. */
  database?: "backed up" | "restored";
  /** What the app learnt now is not in the backup. Only `Timeline.afterRestore` sets this. */
  forgotten?: boolean;
  settings: Settings;
  roles: Record<string, string>;
  refs: Record<string, string>;
  /** The changes that led to this moment. */
  moves: Move[];
  pulls: Pull[];
  comments: Comment[];
  reviews: Review[];
  /** The button that was pressed at this moment. */
  press?: Press;
  /** The form on a request's page that was sent at this moment. */
  form?: Form;
  /** The merge queue, first in line first. */
  groups: Group[];
  /** The app's check runs, oldest first. */
  checks: Check[];
  deployments: Deployment[];
  handoff: string[];
  /** Empty unless the moment is `synced`. */
  doors: Door[];
}

/** Something that takes a yes or a grant. `force` is a force-push or the move of a tag. */
export interface Deed {
  /** Missing if GitHub does not say. */
  by?: string;
  does: "force" | "delete" | "push" | "deploy";
  /** A full ref, or an environment. */
  target: string;
}

/** Whether the rulesets would let someone do that with plain git. */
export interface Door extends Deed {
  isOpen: boolean;
}

export interface Settings {
  devUnasked: boolean;
  /** `ask` has `deploy-dev`, which rules out grants for deploys. */
  asksForDev?: boolean;
  count: number;
  from?: string[];
  self: boolean;
  stops: string[];
  passkey: boolean;
}

/** One file's blob before and after. A file that does not exist is "". */
export interface Change {
  path: string;
  from: string;
  to: string;
}

/** A ref that does not exist is at "". */
export interface Move {
  ref: string;
  from: string;
  to: string;
  by: string;
  /** It deletes a ref, moves a tag or is no fast-forward. */
  destroys: boolean;
  /** Empty unless the ref is a long-lived branch. */
  changes: Change[];
}

export interface Pull {
  number: number;
  state: "open" | "closed" | "merged";
  author: string;
  pushers: string[];
  head: string;
  base: string;
  /** Its `risk:` labels. */
  labels: string[];
  /** Those that its base lacks. Like `changes`, it is empty unless the pull request is open. */
  commits: string[];
  /** Against the merge base. */
  changes: Change[];
  /** Every file of its head, as a change from nothing. */
  files?: Change[];
  mergedAs?: string;
}

/** A merge queue's trial merge of one pull request onto those ahead of it. */
export interface Group {
  /** The trial merge's SHA. */
  id: string;
  /** Each with what it adds to the one before. Its own is the last. */
  pulls: Pick<Pull, "number" | "head" | "base" | "changes">[];
}

export interface Form {
  by: string;
  thread: number;
  says: "approve" | "deny" | "revoke";
  passkey: boolean;
  /** The head or the request's id, as the page showed it. */
  handle: string;
  /** The moment at which the page had loaded. */
  shown: number;
  /** The ticked risk gates, and `all` for every stop. */
  names: string[];
  whose?: string;
  /** Whether the app took or refused it. It is missing if no clear reply came. */
  taken?: boolean;
}

export interface Comment {
  id: number;
  thread: number;
  by: string;
  viaApp: boolean;
  body: string;
  edited: boolean;
}

export interface Review {
  id: number;
  thread: number;
  by: string;
  state: string;
}

export interface Press {
  by: string;
  button: string;
  check: number;
}

export interface Check {
  id: number;
  sha: string;
  name: string;
  conclusion: string | null;
}

export interface Deployment {
  id: number;
  /** Running it again makes a new deployment in the same run. */
  run: number;
  environment: string;
  sha: string;
  /** Its commit and all before that. */
  commits: string[];
  by: string;
  state: "waiting" | "approved" | "rejected";
}

export const APP = "kotharo[bot]";
export const RELEASER = "acme-release[bot]";
/** The only path that a `push` grant names. */
export const RELEASE_FILE = "CHANGELOG.md";
export const TEAM = { name: "@acme/platform", members: ["admin", "maintainer"] };
export const LONG_LIVED = ["main", "develop"];
export const STAGING = "refs/heads/kotharo/force/";

export const isBot = (login: string) => login.endsWith("[bot]");
export const isLongLived = (ref: string) => LONG_LIVED.includes(ref.replace("refs/heads/", ""));
export const isHeld = (pull?: Pull): pull is Pull => pull?.state === "open" && isLongLived(pull.base);
export const mayWrite = ({ roles }: Moment, login: string) => ["write", "maintain", "admin"].includes(roles[login]);
export const isAdmin = ({ roles }: Moment, login: string) => roles[login] === "admin";
export const maintains = (moment: Moment, login: string) =>
  moment.roles[login] === "maintain" || isAdmin(moment, login);
export const pullAt = ({ pulls }: Moment, number: number) => pulls.find((pull) => pull.number === number);
export const checkNameOf = ({ base }: Pull) => `Kotharo / ${base}`;
export const short = (sha: string) => sha.slice(0, 7) || "nothing";

/** The open pull requests that a check would open. */
export function sharers({ pulls }: Moment, { sha, name }: Pick<Check, "sha" | "name">): Pull[] {
  return pulls.filter((pull) => isHeld(pull) && pull.head === sha && checkNameOf(pull) === name);
}

export function checkOf({ checks }: Moment, pull: Pull): Check | undefined {
  return checks.findLast(({ sha, name }) => sha === pull.head && name === checkNameOf(pull));
}
