import { count, list, oneLine } from "../../core/text.ts";
import type { ChangeDetails, CheckState, FileSize, Listed } from "../../github/change-details.ts";
import { Folded, type Html, Icon, type IconName, Label, type Tone } from "./parts.tsx";

/** A longer list or description starts folded, so that the buttons stay near on a phone. */
const FEW_FILES = 10;
const FEW_LINES = 12;
const FEW_CHARACTERS = 600;
const LONGEST_DESCRIPTION = 10_000;

/** Worst first. */
const CHECK_LOOKS: Record<CheckState["state"], { tone: Tone; name: IconName }> = {
  failed: { tone: "danger", name: "no" },
  running: { tone: "attention", name: "waiting" },
  passed: { tone: "success", name: "yes" },
  skipped: { tone: "neutral", name: "void" },
};

/** What GitHub says of the change now. `diffUrl` shows exactly the commits that the yes is for. */
export function ChangeBoxes({ details, diffUrl }: { details: ChangeDetails; diffUrl: string }): Html {
  const { description, checks, files } = details;
  const unread = Object.entries({ "the description": description, "the other checks": checks, "the files": files })
    .filter(([, part]) => part === "unread")
    .map(([name]) => name);
  return (
    <>
      {typeof description === "object" && <Description text={description.text} />}
      {typeof checks === "object" && <Checks {...checks} />}
      {typeof files === "object" && <Files {...files} diffUrl={diffUrl} isPull={description !== undefined} />}
      {unread.length > 0 && (
        <p class="muted">
          GitHub did not give {list(unread, 3, "disjunction")} just now. Reload, or <a href={diffUrl}>look on GitHub</a>
          .
        </p>
      )}
    </>
  );
}

/** As plain text, so that nothing in it can pass for the page's own words, links or buttons. */
function Description({ text }: { text: string }): Html | null {
  const whole = text.trim().replace(/\r\n?/g, "\n");
  if (!whole) return null;
  const lines = whole.slice(0, LONGEST_DESCRIPTION).split("\n");
  return (
    <Folded
      title="Description, in its author's words"
      open={lines.length <= FEW_LINES && whole.length <= FEW_CHARACTERS}
    >
      <p class="box-body as-written">{lines.map((line) => oneLine(line, LONGEST_DESCRIPTION)).join("\n")}</p>
      {whole.length > LONGEST_DESCRIPTION && <p class="box-foot muted small">The rest is on GitHub.</p>}
    </Folded>
  );
}

function Checks({ rows, cutOff }: Listed<CheckState>): Html {
  const groups = Object.entries(CHECK_LOOKS)
    .map(([state, look]) => ({ state, look, checks: rows.filter((check) => check.state === state) }))
    .filter(({ checks }) => checks.length > 0);
  const [worst] = groups;
  if (!worst) return <p class="muted">No other check has run on this commit.</p>;
  const tally = groups.map(({ state, checks }) => `${checks.length} ${state}`).join(", ");
  const title = (
    <>
      <Icon {...worst.look} /> Other checks: {tally}
      {cutOff && ", and more on GitHub"}
    </>
  );
  return (
    <Folded title={title} open={worst.state === "failed"}>
      <ul class="rows compact">
        {groups.flatMap(({ state, look, checks }) =>
          checks.map(({ name, url }) => (
            <li class="row">
              <Icon {...look} label={state} />
              <bdi class="grow">{url ? <a href={url}>{oneLine(name)}</a> : oneLine(name)}</bdi>
            </li>
          )),
        )}
      </ul>
    </Folded>
  );
}

function Files({ rows, cutOff, diffUrl, isPull }: Listed<FileSize> & { diffUrl: string; isPull: boolean }): Html {
  const sum = (field: "additions" | "deletions"): number => rows.reduce((total, row) => total + row[field], 0);
  const title = (
    <>
      {cutOff ? `The first ${rows.length} changed files` : count(rows.length, "changed file")}{" "}
      <Size additions={sum("additions")} deletions={sum("deletions")} />
    </>
  );
  return (
    <Folded title={title} open={rows.length <= FEW_FILES}>
      <ul class="rows compact">
        {rows.map((file) => (
          <li class="row">
            <span class="grow">
              <bdi>{oneLine(file.path, 1000)}</bdi> <FileStatus {...file} />
            </span>
            <Size {...file} />
          </li>
        ))}
      </ul>
      <p class="box-foot small">
        {!isPull && "This is what the new commits change, and not what is dropped or taken back. "}
        {cutOff && "GitHub lists no more than these. "}
        <a href={diffUrl}>See the diff on GitHub</a>
      </p>
    </Folded>
  );
}

function FileStatus({ status, previousPath }: FileSize): Html | null {
  if (status === "added") return <Label tone="success">new</Label>;
  if (status === "removed") return <Label tone="danger">deleted</Label>;
  if (!previousPath) return null;
  return (
    <span class="muted small">
      {status} from <bdi>{oneLine(previousPath, 1000)}</bdi>
    </span>
  );
}

function Size({ additions, deletions }: Pick<FileSize, "additions" | "deletions">): Html {
  return (
    <span class="size small">
      <span class="success">+{additions.toLocaleString("en")}</span>{" "}
      <span class="danger">−{deletions.toLocaleString("en")}</span>
    </span>
  );
}
