import { z } from "zod";
import { labelNamed, setLabels } from "../actions/issues.ts";
import { created, input, NO_CONTENT, page, type RepoCall, type Router } from "../http/router.ts";
import { found, invalid } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { type Label, type Milestone, sameName } from "../model/types.ts";
import { labelShape, milestoneShape } from "../shapes/issues.ts";
import { issueAt, LABEL_NAMES, READ, TRIAGE } from "./issues.ts";

const WRITE = "issues|pull_requests:write";
const LABEL = z.object({ name: z.string().max(50), color: z.string().optional(), description: z.string().optional() });
const NAMES = z.union([LABEL_NAMES, z.object({ labels: LABEL_NAMES }).transform(({ labels }) => labels)]);

/** Labels and milestones. */
export function labelRoutes(api: Router, hub: Hub): void {
  const shape = (call: RepoCall) => (label: Label) => labelShape(hub, call.repo, label);
  const named = (call: RepoCall): Label[] => input(call, NAMES).map((name) => labelNamed(hub, call.repo, name));
  const labelAt = (call: RepoCall, among = call.repo.labels): Label =>
    found(
      among.find(({ name }) => sameName(name, call.param("name"))),
      "Label does not exist",
    );
  const relabel = (spec: string, wanted: (call: RepoCall, now: Label[]) => Label[]): void =>
    api.repo(spec, TRIAGE, (call) => {
      const issue = issueAt(call);
      setLabels(hub, issue, call.caller.account, wanted(call, issue.labels));
      return spec.match(/^DELETE .*labels$/) ? NO_CONTENT : issue.labels.map(shape(call));
    });

  api.repo("GET /labels", READ, (call) => page(call, call.repo.labels, shape(call)));
  api.repo("GET /labels/{name}", READ, (call) => shape(call)(labelAt(call)));

  api.repo("POST /labels", WRITE, (call) => {
    const fields = input(call, LABEL);
    if (call.repo.labels.some(({ name }) => sameName(name, fields.name)))
      throw invalid("Label", "name", "already_exists");
    return created(shape(call)(Object.assign(labelNamed(hub, call.repo, fields.name), fields)));
  });

  api.repo("PATCH /labels/{name}", WRITE, (call) => {
    const label = labelAt(call);
    const edit = LABEL.omit({ name: true }).extend({ new_name: LABEL.shape.name.default(label.name) });
    const { new_name: name, ...fields } = input(call, edit);
    if (call.repo.labels.some((other) => other !== label && sameName(other.name, name)))
      throw invalid("Label", "name", "already_exists");
    return shape(call)(Object.assign(label, fields, { name }));
  });

  api.repo("DELETE /labels/{name}", WRITE, (call) => {
    const label = labelAt(call);
    for (const holder of [call.repo, ...call.repo.issues.values()]) {
      holder.labels = holder.labels.filter((other) => other !== label);
    }
    return NO_CONTENT;
  });

  api.repo("GET /issues/{issue_number}/labels", READ, (call) => page(call, issueAt(call).labels, shape(call)));
  relabel("POST /issues/{issue_number}/labels", (call, now) => [...now, ...named(call)]);
  relabel("PUT /issues/{issue_number}/labels", named);
  relabel("DELETE /issues/{issue_number}/labels", () => []);
  relabel("DELETE /issues/{issue_number}/labels/{name}", (call, now) =>
    now.toSpliced(now.indexOf(labelAt(call, now)), 1),
  );

  api.repo("GET /milestones", READ, (call) =>
    page(call, call.repo.milestones, (milestone) => milestoneShape(hub, call.repo, milestone)),
  );

  api.repo("POST /milestones", WRITE, (call) => {
    const { repo, caller } = call;
    const { title } = input(call, z.object({ title: z.string() }));
    const [id, number, createdAt] = [hub.nextId(), repo.milestones.length + 1, hub.timestamp()];
    const milestone: Milestone = { id, number, title, state: "open", creator: caller.account, createdAt };
    repo.milestones.push(milestone);
    return created(milestoneShape(hub, repo, milestone));
  });
}
