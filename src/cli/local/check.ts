import { readNamed } from "../../agent/disk.ts";
import { findProject } from "../../agent/git.ts";
import { filesOnDisk } from "../../agent/layers.ts";
import { readTeam, type Team, type TeamOption } from "../../agent/team.ts";
import type { LayerName } from "../../core/policy/policy.ts";
import { resolvePolicy } from "../../core/policy/resolve.ts";
import { count } from "../../core/text.ts";
import { plain, printNotice, printProblems } from "./print.ts";

export async function check(paths: string[], options: TeamOption): Promise<void> {
  const project = findProject();
  const named = paths.map((path) => ({ layer: layerOfName(path), file: path, content: readNamed(path) }));
  const team: Team = named.length > 0 && options.team === undefined ? { files: [] } : await readTeam(project, options);
  const all = [...(named.length > 0 ? named : filesOnDisk(project)), ...team.files];
  const files = all.filter(({ content }) => content.kind !== "absent");
  const { problems } = resolvePolicy(files);

  printProblems(problems);
  printNotice(team.notice);
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const names = plain(files.map(({ file }) => file).join(", "));
  const summary = `${count(errors, "error")} and ${count(problems.length - errors, "warning")} in ${names}.`;
  console.log(files.length > 0 ? summary : "No settings files, so the defaults apply.");
  if (errors > 0) process.exitCode = 1;
}

function layerOfName(path: string): LayerName {
  if (/\.md$/i.test(path)) return "claude-md";
  if (/team\.toml$/i.test(path)) return "team";
  return /\.local\.toml$/i.test(path) ? "local" : "repo";
}
