const atAnyDepth = (globs: string[]): string[] => globs.map((glob) => `**/${glob}`);

export const MIGRATION_PATHS = atAnyDepth([
  // Django, Prisma, Knex, Flask-Migrate, Laravel, Entity Framework
  "migrations/**",
  // Rails, also with several databases
  "db/{migrate,*_migrate}/**",
  "alembic/versions/**",
  "drizzle/**/*.sql",
  "drizzle/meta/**",
  // Flyway
  "db/migration/**",
  "{V,U}[0-9]*__*.sql",
  "R__*.sql",
  // Liquibase
  "db/changelog/**",
  "liquibase/**",
  "db.changelog*",
]);

export const DEPENDENCY_PATHS = atAnyDepth(
  Object.values({
    npm: ["package.json", "package-lock.json", "npm-shrinkwrap.json"],
    pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
    yarn: ["yarn.lock"],
    bun: ["bun.lock", "bun.lockb"],
    python: [
      "*requirements*.{txt,in}",
      "requirements/*.{txt,in}",
      "constraints*.txt",
      "pyproject.toml",
      "setup.{py,cfg}",
    ],
    pythonTools: ["Pipfile", "Pipfile.lock", "{poetry,uv,pdm}.lock", "pylock*.toml", "environment.{yml,yaml}"],
    go: ["go.{mod,sum,work}", "go.work.sum"],
    rust: ["Cargo.toml", "Cargo.lock"],
    ruby: ["Gemfile", "Gemfile.lock", "gems.{rb,locked}", "*.gemspec"],
    maven: ["pom.xml", ".mvn/extensions.xml"],
    gradle: ["*.gradle", "*.gradle.kts", "*gradle.lockfile", "*.versions.toml"],
    nuget: [
      "*.{cs,fs,vb}proj",
      "packages.config",
      "packages.lock.json",
      "Directory.{Packages,Build}.{props,targets}",
      "dotnet-tools.json",
    ],
    paket: ["paket.{dependencies,lock}"],
    composer: ["composer.json", "composer.lock"],
  }).flat(),
);
