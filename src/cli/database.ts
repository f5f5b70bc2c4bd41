import type { Command } from "commander";
import type { Copied } from "../store/copy.ts";

export function addDatabase(program: Command): void {
  const db = program.command("db").description("back up, restore or move the server's database");

  async function run(did: string, work: (tools: Awaited<ReturnType<typeof load>>) => Promise<Copied>): Promise<void> {
    const tools = await load();
    try {
      const { rows, jobs } = await work(tools);
      console.log(`${did}. Rows: ${rows}. Pending jobs: ${jobs}.`);
    } catch (error) {
      program.error(tools.describeError(error));
    }
  }

  db.command("backup <file>")
    .description("write the database to a new file; the server may be running")
    .action((file: string) =>
      run(`Backed up to ${file}`, ({ backUp, existingLocation, loadEnvironment }) =>
        backUp(existingLocation(loadEnvironment()), file),
      ),
    );

  db.command("restore <file>")
    .description("fill an empty database, SQLite or PostgreSQL, from a backup")
    .action((file: string) =>
      run(`Restored ${file}`, ({ restore, readLocation, loadEnvironment }) =>
        restore(file, readLocation(loadEnvironment())),
      ),
    );

  db.command("copy")
    .description("copy the SQLite data in KOTHARO_DATA_DIR to the empty PostgreSQL database in DATABASE_URL")
    .action(() =>
      run("Copied to PostgreSQL", async ({ moveToPostgres, existingLocation, readLocation, loadEnvironment }) => {
        const env = loadEnvironment();
        const to = readLocation(env);
        const from = existingLocation({ ...env, DATABASE_URL: undefined });
        if (to.kind === "postgres" && from.kind === "sqlite") return moveToPostgres(from.file, to.url);
        throw new Error("DATABASE_URL is not set. Set it to the PostgreSQL database to copy to.");
      }),
    );
}

async function load() {
  return {
    ...(await import("../github/errors.ts")),
    ...(await import("../service/environment.ts")),
    ...(await import("../service/open.ts")),
    ...(await import("../service/variables.ts")),
    ...(await import("../store/backup.ts")),
  };
}
